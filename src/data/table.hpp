// A file's rows as named fields, before any of them means anything.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/lines.hpp"
#include "data/source.hpp"

namespace sweepmap {

// Tab-separated text. There is no quoting: a " is an ordinary character.
class TableReader {
 public:
  TableReader(const fs::path& path, const DatasetSource& source);

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  // One field per column, valid until the next call. False at the end.
  bool next(std::vector<std::string_view>& fields);

  [[nodiscard]] std::string where() const { return lines_.where(); }
  [[nodiscard]] std::size_t skipped_rows() const { return skipped_rows_; }

 private:
  bool next_filled_line();
  bool fit_to_header(std::vector<std::string_view>& fields) const;

  LineReader lines_;
  std::string line_;
  std::vector<std::string> header_;
  bool skip_bad_rows_;
  std::size_t skipped_rows_ = 0;
};

}  // namespace sweepmap
