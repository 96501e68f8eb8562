#include "data/lines.hpp"

#include <utf8proc.h>
#include <zlib.h>

#include <cstring>

#include "common/error.hpp"

namespace sweepmap {

LineReader::LineReader(fs::path path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError("{}: cannot be read: {}", path_.string(), std::strerror(errno));
}

std::string LineReader::where() const { return std::format("{}:{}", path_.string(), number_); }

bool LineReader::refill() {
  constexpr unsigned block = 1 << 18;
  buffer_.resize(block);
  const int count = gzread(file_.get(), buffer_.data(), block);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) throw InputError("{}: cannot be read: {}", path_.string(), std::strerror(errno));
  if (code != Z_OK) throw InputError("{}: the gzip data is cut short or damaged. Copy the file again.", path_.string());
  buffer_.resize(count);
  position_ = 0;
  return count > 0;
}

void LineReader::check_text(std::string_view line) const {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(line.data());
  for (std::size_t i = 0; i < line.size();) {
    utf8proc_int32_t code_point = bytes[i];
    const auto length = code_point < 0x80
                            ? 1
                            : utf8proc_iterate(bytes + i, static_cast<utf8proc_ssize_t>(line.size() - i), &code_point);
    if (length < 0 || code_point == 0) {
      throw InputError("{}: byte {} is not UTF-8 text. Save the file as UTF-8.", where(), i + 1);
    }
    i += length;
  }
}

bool LineReader::next(std::string& line) {
  line.clear();
  if (position_ == buffer_.size() && !refill()) return false;
  ++number_;
  do {
    const std::size_t end = buffer_.find('\n', position_);
    line.append(buffer_, position_, end - position_);
    if (line.size() > longest_line) {
      throw InputError("{}: the line is longer than {} MB. Is this a text file?", where(), longest_line >> 20);
    }
    if (end != std::string::npos) {
      position_ = end + 1;
      break;
    }
  } while (refill());

  if (number_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  while (line.ends_with('\r')) line.pop_back();
  if (number_ == 1 && line.find('\r') != std::string::npos) {
    throw InputError("{}: lines end in a lone carriage return. Save the file with Unix or Windows line ends.", where());
  }
  check_text(line);
  return true;
}

}  // namespace sweepmap
