// How a delimited file is written, where its source does not say.
#pragma once

#include <string>
#include <vector>

#include "data/formats/csv_record.hpp"
#include "data/source.hpp"

namespace sweepmap {

struct TextLayout {
  std::vector<std::string> header;
  std::size_t header_line = 0;  // 0 if the source gives the header.
  std::size_t title_lines = 0;
  Dialect dialect;
  bool is_quoting_settled = true;
};

TextLayout find_layout(const fs::path& path, const DatasetSource& source);

enum class Quoting { none, csv, ambiguous };

// Of tab-separated text, from the record at `first_line` on. It is `csv` only if every quote stands where a writer of
// CSV puts one, and some could hardly be text; and never if that would join lines in a file whose every line is a row.
Quoting find_quoting(const fs::path& path, const std::string& encoding, std::size_t first_line, std::size_t columns);

}  // namespace sweepmap
