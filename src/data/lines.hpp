#pragma once

#include <memory>
#include <string>

#include "common/files.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace sweepmap {

// The lines of a UTF-8 file, gzipped or not, without their ends (LF or CRLF) or a byte order mark.
class LineReader {
 public:
  static constexpr std::size_t longest_line = 16 << 20;

  explicit LineReader(fs::path path);

  // False at the end. Throws InputError for a damaged file, or one that is not such text.
  bool next(std::string& line);
  // "train.tsv:12", of the line last read.
  [[nodiscard]] std::string where() const;

 private:
  bool refill();
  void check_text(std::string_view line) const;

  fs::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t number_ = 0;
};

}  // namespace sweepmap
