#include "hub/file_lock.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

namespace sweepmap {
namespace {

bool wait_for_lock(int descriptor, const std::filesystem::path& path) {
  if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) return false;
  spdlog::info("waiting for another process's download ({})", path.string());
  while (::flock(descriptor, LOCK_EX) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& path) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  while (true) {
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0664);
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    const bool locked = wait_for_lock(descriptor, path);
    // Some holders delete the file as they leave, and a lock on a deleted file keeps nobody out.
    struct stat status{};
    if (locked && ::fstat(descriptor, &status) == 0 && status.st_nlink > 0) {
      descriptor_ = descriptor;
      return;
    }
    ::close(descriptor);
    if (!locked) return;
  }
}

FileLock::~FileLock() {
  if (held()) ::close(descriptor_);
}

}  // namespace sweepmap
