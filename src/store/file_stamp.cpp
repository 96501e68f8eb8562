#include "store/file_stamp.hpp"

#include <sys/stat.h>
#include <zlib.h>

namespace sweepmap {
namespace {

// Without its checksum, and empty if there is no such file.
FileStamp glance_at(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return {.bytes = static_cast<std::uint64_t>(status.st_size),
          .modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

}  // namespace

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t crc) {
  if (bytes.empty()) return crc;  // zlib takes a null pointer as a request to start again.
  return static_cast<std::uint32_t>(crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

FileStamp stamp_of(const fs::path& path) {
  FileStamp stamp = glance_at(path);
  stamp.crc32 = crc32_of(MappedFile(path).bytes());
  return stamp;
}

bool is_intact(const fs::path& path, FileStamp& stamp, Check check) {
  const FileStamp now = glance_at(path);
  if (now.bytes == 0 || now.bytes != stamp.bytes) return false;
  if (check == Check::quick && now.modified == stamp.modified) return true;
  if (stamp_of(path).crc32 != stamp.crc32) return false;
  stamp.modified = now.modified;
  return true;
}

}  // namespace sweepmap
