#include "data/formats/bytes.hpp"

#include <zlib.h>

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "common/error.hpp"

namespace sweepmap {
namespace {

void refuse_other_compression(std::string_view start, const fs::path& path) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> marks{
      {{"\xFD\x37zXZ", "xz"}, {"\x28\xB5\x2F\xFD", "zstd"}, {"\x04\x22\x4D\x18", "lz4"}}};
  std::string_view program = start.starts_with("BZh") && start.find("1AY&SY") == 4 ? "bzip2" : "";
  for (const auto& [mark, name] : marks) {
    if (start.starts_with(mark)) program = name;
  }
  if (program.empty()) return;
  throw InputError("{0}: compressed with {1}, but only gzip is read. Unpack it with `{1} -d`.", path.string(), program);
}

}  // namespace

ByteReader::ByteReader(fs::path path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError("{}: cannot be read: {}", path_.string(), std::strerror(errno));
}

bool ByteReader::append_to(std::string& bytes) {
  constexpr unsigned block = 1 << 18;
  const std::size_t start = bytes.size();
  bytes.resize(start + block);
  const int count = gzread(file_.get(), bytes.data() + start, block);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) throw InputError("{}: cannot be read: {}", path_.string(), std::strerror(errno));
  if (code != Z_OK) throw InputError("{}: the gzip data is cut short or damaged. Copy the file again.", path_.string());
  bytes.resize(start + count);
  if (total_ == 0) refuse_other_compression(std::string_view(bytes).substr(start), path_);
  total_ += count;
  if (total_ > most_data_bytes) {
    throw InputError("{}: holds more than {} GB. Leave out columns or rows.", path_.string(), most_data_bytes >> 30);
  }
  return count > 0;
}

std::string read_unzipped(const fs::path& path) {
  std::string bytes;
  for (ByteReader reader(path); reader.append_to(bytes);) continue;
  return bytes;
}

}  // namespace sweepmap
