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

enum class Quoting {
  none,       // Some quote stands where no writer of CSV puts one.
  csv,        // All stand where one does, and some could hardly be text.
  needless,   // All stand where one might, but nothing needs them, and other rows have none. So they are text.
  ambiguous,  // Every row has needless ones; or they look like CSV's, and would join lines that are each a row.
};

// Of tab-separated text.
Quoting find_quoting(const fs::path& path, const std::string& encoding, const TextLayout& layout);

}  // namespace sweepmap
