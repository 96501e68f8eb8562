#include "data/cache_file.hpp"

#include "common/error.hpp"
#include "common/hash.hpp"

namespace sweepmap {

void write_cache_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  Sha256 checksum;
  for (const std::string_view part : parts) checksum.add(part);
  PendingFile file(path);
  file.append(checksum.hex());
  for (const std::string_view part : parts) file.append(part);
  file.commit();
}

std::string_view checked_contents(const MappedFile& file, const fs::path& path) {
  constexpr std::size_t checksum_size = 64;
  const std::string_view bytes = file.bytes();
  if (bytes.size() <= checksum_size || !bytes.starts_with(sha256(bytes.substr(checksum_size)))) {
    throw InputError("{}: damaged. Run the sweep again to make it anew.", path.string());
  }
  return bytes.substr(checksum_size);
}

}  // namespace sweepmap
