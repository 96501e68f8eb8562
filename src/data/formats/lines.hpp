#pragma once

#include <memory>
#include <string>

#include "data/formats/bytes.hpp"

namespace sweepmap {

// The lines of a text file, gzipped or not, as UTF-8 and without their ends. A lone CR ends lines only in a file whose
// first line ends so.
class LineReader {
 public:
  static constexpr std::size_t longest_line = 16 << 20;

  // A byte order mark settles the encoding; else it is the one named, else UTF-8.
  explicit LineReader(fs::path path, std::string encoding = "");

  // False at the end. Throws InputError for a damaged file, or one that is not such text.
  bool next(std::string& line);
  // Of the line last read, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  // "train.tsv:12"
  [[nodiscard]] std::string where(std::size_t line) const;
  [[nodiscard]] std::string where() const { return where(number_); }

 private:
  void start();
  bool refill();
  void convert(bool is_last);
  void replace_carriage_returns();
  void check_text(std::string_view line) const;

  ByteReader bytes_;
  std::string encoding_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string unconverted_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t number_ = 0;
  bool ends_in_cr_ = false;
  bool follows_cr_ = false;
};

}  // namespace sweepmap
