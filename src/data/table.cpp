#include "data/table.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

// MultiNLI and SNLI list each annotator's label, in as many of label1 to label5 as a row needs.
constexpr std::size_t most_annotators = 5;

bool is_annotator_column(std::string_view name) {
  return name.size() == 6 && name.starts_with("label") && name[5] >= '1' && name[5] <= '5';
}

}  // namespace

TableReader::TableReader(const fs::path& path, const DatasetSource& source)
    : lines_(path), header_(source.header), skip_bad_rows_(source.skip_bad_rows) {
  if (!header_.empty()) return;
  if (!next_filled_line()) throw InputError("{}: the file is empty.", path.string());
  for (const std::string_view name : split(line_, '\t')) header_.emplace_back(trim(name));
  if (header_.size() > 1 && header_.back().starts_with('"')) {
    throw InputError("{}: the column names are in quotes. Save the data as tab-separated text without quoting.",
                     where());
  }
  if (header_.size() == 1) {
    throw InputError("{}: the header has no tab. Save the data as tab-separated text, with column names first.",
                     where());
  }
}

bool TableReader::next_filled_line() {
  while (lines_.next(line_)) {
    if (!trim(line_).empty()) return true;
  }
  return false;
}

bool TableReader::fit_to_header(std::vector<std::string_view>& fields) const {
  const std::size_t width = header_.size();
  if (fields.size() < width) {
    if (!std::all_of(header_.begin() + std::ssize(fields), header_.end(), is_annotator_column)) return false;
  } else if (fields.size() > width) {
    // GLUE's SNLI names one annotator in its header, lists up to five, and puts the gold label last.
    if (width < 2 || header_[width - 2] != "label1" || header_.back() != "gold_label") return false;
    if (fields.size() >= width + most_annotators) return false;
    fields[width - 1] = fields.back();
  }
  fields.resize(width);
  return true;
}

bool TableReader::next(std::vector<std::string_view>& fields) {
  while (next_filled_line()) {
    fields = split(line_, '\t');
    if (std::ranges::equal(fields, header_)) {
      throw InputError("{}: the header again, as if files were joined or it were also set with header. Keep one.",
                       where());
    }
    if (fit_to_header(fields)) return true;
    if (!skip_bad_rows_) {
      throw InputError("{}: {}, but the header has {}. A text may hold a {}; set bad_rows: skip to drop such rows.",
                       where(), count_of(fields.size(), "field"), header_.size(),
                       fields.size() < header_.size() ? "line break" : "tab");
    }
    ++skipped_rows_;
  }
  return false;
}

}  // namespace sweepmap
