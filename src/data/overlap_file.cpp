#include "data/overlap_file.hpp"

#include "data/cache_file.hpp"

namespace sweepmap {

void write_overlap_file(const fs::path& path, const std::vector<Overlap>& overlaps) {
  write_cache_file(path, {bytes_of(overlaps)});
}

std::vector<Overlap> read_overlap_file(const fs::path& path) {
  const MappedFile file(path);
  const std::string_view bytes = checked_contents(file, path);
  const auto* first = reinterpret_cast<const Overlap*>(bytes.data());
  const std::size_t rows = bytes.size() / sizeof(Overlap);
  return {first, first + rows};
}

}  // namespace sweepmap
