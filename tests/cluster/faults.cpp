// Preloaded into the real programs to make the system fail them at an exact moment. Told by the environment:
//   FAULT_SIGNAL, FAULT_AFTER  raise that signal once a file whose path holds that text is in place
//   FAULT_ONCE                 a file to create, so that only the first process to get there does so
//   FAULT_FULL_AFTER           once that file exists, nothing can be flushed to disk
//   FAULT_STALL_AFTER          once that file exists, flushing a checkpoint takes a minute
//   FAULT_NO_FLOCK             flock is not implemented
//   FAULT_NO_EXCHANGE          two folders cannot be swapped in one step, as on NFS
//   FAULT_GPU                  a process that is given just that GPU dies at once
//   FAULT_STALE_READ           each time results.h5 has been read that often, its descriptors go stale, as on NFS
//   FAULT_STALE_REPLACEMENT    a file that then takes its place
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

bool is_first() {
  const std::string marker = setting("FAULT_ONCE");
  return marker.empty() || ::open(marker.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600) >= 0;
}

template <typename Result = int, typename... Arguments>
Result call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

int fail_with(int code) {
  errno = code;
  return -1;
}

// O_APPEND means nothing to a reader and lasts until the descriptor is closed, so it marks the stale ones.
bool is_stale(int descriptor) {
  static int reads = 0;
  if (setting("FAULT_STALE_READ").empty()) return false;
  if ((::fcntl(descriptor, F_GETFL) & O_APPEND) != 0) return true;
  const std::filesystem::path file = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
  if (file.filename() != "results.h5" || ++reads % std::stoi(setting("FAULT_STALE_READ")) != 0 || !is_first()) {
    return false;
  }
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    if (std::filesystem::read_symlink(entry) == file) ::fcntl(std::stoi(entry.path().filename()), F_SETFL, O_APPEND);
  }
  const std::string replacement = setting("FAULT_STALE_REPLACEMENT");
  if (!replacement.empty()) std::rename(replacement.c_str(), file.c_str());
  return true;
}

[[gnu::constructor]] void die_on_bad_gpu() {
  if (!setting("FAULT_GPU").empty() && setting("FAULT_GPU") == setting("CUDA_VISIBLE_DEVICES")) std::raise(SIGBUS);
}

}  // namespace

// Under names of their own, as the C library's headers already declare the real ones.
extern "C" {
int faulty_rename(const char* from, const char* to) __asm__("rename");
int faulty_fsync(int descriptor) __asm__("fsync");
int faulty_flock(int descriptor, int operation) __asm__("flock");
int faulty_renameat2(int from_folder, const char* from, int to_folder, const char* to,
                     unsigned flags) __asm__("renameat2");
ssize_t faulty_pread(int descriptor, void* bytes, size_t count, off_t offset) __asm__("pread");
ssize_t faulty_pread64(int descriptor, void* bytes, size_t count, off_t offset) __asm__("pread64");

int faulty_rename(const char* from, const char* to) {
  const int result = call_real("rename", from, to);
  const std::string trigger = setting("FAULT_AFTER");
  if (!trigger.empty() && std::string(to).find(trigger) != std::string::npos && is_first()) {
    std::raise(std::stoi(setting("FAULT_SIGNAL")));
  }
  return result;
}

int faulty_renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  if (!setting("FAULT_NO_EXCHANGE").empty()) return fail_with(EINVAL);
  return call_real("renameat2", from_folder, from, to_folder, to, flags);
}

int faulty_fsync(int descriptor) {
  if (exists(setting("FAULT_FULL_AFTER"))) return fail_with(ENOSPC);
  const std::filesystem::path file = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
  if (exists(setting("FAULT_STALL_AFTER")) && file.parent_path().filename() == "checkpoints") {
    for (unsigned left = 60; left > 0;) left = ::sleep(left);
  }
  return call_real("fsync", descriptor);
}

ssize_t faulty_pread(int descriptor, void* bytes, size_t count, off_t offset) {
  return is_stale(descriptor) ? fail_with(ESTALE) : call_real<ssize_t>("pread", descriptor, bytes, count, offset);
}

ssize_t faulty_pread64(int descriptor, void* bytes, size_t count, off_t offset) {
  return faulty_pread(descriptor, bytes, count, offset);
}

int faulty_flock(int descriptor, int operation) {
  return setting("FAULT_NO_FLOCK").empty() ? call_real("flock", descriptor, operation) : fail_with(ENOSYS);
}
}
