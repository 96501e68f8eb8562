#include "data/bytes.hpp"

#include <zlib.h>

#include <cstring>

#include "common/error.hpp"

namespace sweepmap {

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
  total_ += count;
  if (total_ > most_data_bytes) {
    throw InputError("{}: holds more than {} GB. Leave out columns or rows.", path_.string(), most_data_bytes >> 30);
  }
  return count > 0;
}

}  // namespace sweepmap
