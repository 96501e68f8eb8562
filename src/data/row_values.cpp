// A file's contents are the width, and then the numbers.
#include "data/row_values.hpp"

#include <cstring>

#include "common/hash.hpp"
#include "data/cache_file.hpp"

namespace sweepmap {

std::string RowValues::key() const {
  return Sha256().add_field(std::to_string(width)).add(bytes_of(numbers)).hex().substr(0, 16);
}

void write_row_values(const fs::path& path, const RowValues& values) {
  const std::vector<std::uint64_t> width{values.width};
  write_cache_file(path, {bytes_of(width), bytes_of(values.numbers)});
}

RowValues read_row_values(const fs::path& path) {
  const MappedFile file(path);
  const std::string_view bytes = checked_contents(file, path);
  std::uint64_t width = 0;
  std::memcpy(&width, bytes.data(), sizeof width);
  RowValues values{width, std::vector<float>((bytes.size() - sizeof width) / sizeof(float))};
  std::memcpy(values.numbers.data(), bytes.data() + sizeof width, bytes.size() - sizeof width);
  return values;
}

}  // namespace sweepmap
