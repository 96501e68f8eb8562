#include "data/formats/lines.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "common/error.hpp"

namespace sweepmap {
namespace {

using namespace std::string_view_literals;

// UTF-32's come first, as one of them starts with UTF-16's.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> byte_order_marks{{
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
    {"\xEF\xBB\xBF", ""},
}};

int close_converter(void* converter) { return iconv_close(static_cast<iconv_t>(converter)); }

}  // namespace

LineReader::LineReader(fs::path path, std::string encoding)
    : bytes_(std::move(path)), encoding_(std::move(encoding)), converter_(nullptr, close_converter) {
  start();
}

std::string LineReader::where(std::size_t line) const { return std::format("{}:{}", bytes_.path().string(), line); }

void LineReader::start() {
  bytes_.append_to(buffer_);
  for (const auto& [mark, encoding] : byte_order_marks) {
    if (!buffer_.starts_with(mark)) continue;
    buffer_.erase(0, mark.size());
    encoding_ = encoding;
    break;
  }
  if (!encoding_.empty()) {
    // After a slash, iconv takes orders to drop or replace what it cannot convert.
    iconv_t converter = iconv_open("UTF-8", encoding_.substr(0, encoding_.find('/')).c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      throw InputError("{}: unknown encoding '{}'. Set encoding to a name from `iconv -l`, such as windows-1252.",
                       bytes_.path().string(), encoding_);
    }
    converter_.reset(converter);
    unconverted_ = std::move(buffer_);
    convert(false);
  }
  const std::size_t first_end = buffer_.find_first_of("\r\n");
  const std::size_t after = buffer_.find_first_not_of('\r', first_end);
  ends_in_cr_ = after != std::string::npos && buffer_[after] != '\n';
  if (ends_in_cr_) replace_carriage_returns();
}

// Leaves in `unconverted_` a character that the block's end cuts through.
void LineReader::convert(bool is_last) {
  buffer_.resize(4 * unconverted_.size() + 16);
  char* in = unconverted_.data();
  char* out = buffer_.data();
  std::size_t in_left = unconverted_.size();
  std::size_t out_left = buffer_.size();
  const bool failed = iconv(static_cast<iconv_t>(converter_.get()), &in, &in_left, &out, &out_left) == SIZE_MAX;
  const bool is_invalid = failed && (errno == EILSEQ || is_last);
  buffer_.resize(buffer_.size() - out_left);
  unconverted_.erase(0, unconverted_.size() - in_left);
  if (is_invalid) {
    throw InputError("{}: not {} text, or cut short. Save the file as UTF-8.",
                     where(std::max<std::size_t>(number_, 1) + std::ranges::count(buffer_, '\n')), encoding_);
  }
}

void LineReader::replace_carriage_returns() {
  std::size_t kept = 0;
  for (const char c : buffer_) {
    const bool completes_crlf = std::exchange(follows_cr_, c == '\r') && c == '\n';
    if (!completes_crlf) buffer_[kept++] = c == '\r' ? '\n' : c;
  }
  buffer_.resize(kept);
}

bool LineReader::refill() {
  position_ = 0;
  buffer_.clear();
  for (bool has_more = true; has_more && buffer_.empty();) {
    has_more = bytes_.append_to(converter_ ? unconverted_ : buffer_);
    if (converter_) convert(!has_more);
    if (ends_in_cr_) replace_carriage_returns();
  }
  return !buffer_.empty();
}

void LineReader::check_text(std::string_view line) const {
  // Without a branch, so that it is vectorised: most lines are ASCII.
  unsigned char bits = 0;
  for (const unsigned char c : line) bits |= static_cast<unsigned char>(c | (c - 1));
  if (bits < 0x80) return;

  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(line.data());
  for (std::size_t i = 0; i < line.size();) {
    utf8proc_int32_t code_point = bytes[i];
    const auto length = code_point < 0x80
                            ? 1
                            : utf8proc_iterate(bytes + i, static_cast<utf8proc_ssize_t>(line.size() - i), &code_point);
    if (length < 0 || code_point == 0) {
      throw InputError("{}: byte {} is not UTF-8 text{}. Save the file as UTF-8, or for a dataset set encoding ({}?).",
                       where(), i + 1, length < 0 ? "" : " but a NUL", length < 0 ? "windows-1252" : "UTF-16LE");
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
      throw InputError("{}: the line is longer than {} MB. Is this a text file with a row per line?", where(),
                       longest_line >> 20);
    }
    if (end != std::string::npos) {
      position_ = end + 1;
      break;
    }
  } while (refill());

  while (line.ends_with('\r')) line.pop_back();
  check_text(line);
  return true;
}

}  // namespace sweepmap
