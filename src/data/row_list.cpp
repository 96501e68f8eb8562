#include "data/row_list.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/lines.hpp"

namespace sweepmap {
namespace {

constexpr std::int32_t ambiguous = -1;
using RowOfId = std::unordered_map<std::string_view, std::int32_t>;

RowOfId index_ids(const Dataset& dataset) {
  RowOfId rows;
  for (std::size_t row = 0; row < dataset.size(); ++row) {
    const auto [entry, is_new] = rows.emplace(dataset.id[row], row);
    if (!is_new) entry->second = ambiguous;
  }
  return rows;
}

std::int32_t row_by_id(std::string_view id, const RowOfId& rows, const LineReader& lines) {
  const auto found = rows.find(id);
  if (found == rows.end()) throw InputError("{}: the dataset has no row with id '{}'.", lines.where(), id);
  if (found->second == ambiguous) {
    throw InputError("{}: several rows have id '{}'. List row numbers instead.", lines.where(), id);
  }
  return found->second;
}

std::int32_t row_by_number(std::string_view text, std::size_t rows, const LineReader& lines) {
  const auto number = parse_number(text);
  if (!number || *number != std::floor(*number) || *number < 0 || *number >= static_cast<double>(rows)) {
    throw InputError("{}: '{}' is not a row number from 0 to {}. To list ids, make the first line 'id'.", lines.where(),
                     text, rows - 1);
  }
  return static_cast<std::int32_t>(*number);
}

// Tab-separated if there is a tab, else CSV.
std::vector<std::string> table_fields(std::string_view line) {
  const bool has_tabs = line.find('\t') != std::string_view::npos;
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == (has_tabs ? '\t' : ',') && !is_quoted) {
      fields.emplace_back();
    } else if (line[i] != '"' || has_tabs) {
      fields.back() += line[i];
    } else if (is_quoted && line.substr(i + 1).starts_with('"')) {
      fields.back() += line[i++];
    } else {
      is_quoted = !is_quoted;
    }
  }
  for (std::string& field : fields) field = std::string(trim(field));
  return fields;
}

class ListColumns {
 public:
  // Without a header there is one column, so that "3,5,8" cannot pass for row 3.
  explicit ListColumns(std::vector<std::string> first_line) : names_(std::move(first_line)) {
    if (!has("row") && !has("id")) names_.clear();
  }

  [[nodiscard]] bool are_named() const { return !names_.empty(); }
  [[nodiscard]] bool has(std::string_view name) const { return std::ranges::count(names_, name) > 0; }

  [[nodiscard]] std::string field(std::string_view name, const std::string& line, const LineReader& lines) const {
    if (names_.size() <= 1) return std::string(trim(line));
    const std::vector<std::string> fields = table_fields(line);
    if (fields.size() != names_.size()) {
      throw InputError("{}: {}, but the header has {}.", lines.where(), count_of(fields.size(), "field"),
                       names_.size());
    }
    return fields[std::ranges::find(names_, name) - names_.begin()];
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace

Rows read_row_list(const fs::path& path, const Dataset& dataset, std::string_view name) {
  Rows rows;
  std::vector<bool> listed(dataset.size());
  std::optional<ListColumns> columns;
  RowOfId row_of_id;
  LineReader lines(path);
  for (std::string line; lines.next(line);) {
    if (trim(line).empty()) continue;
    if (!columns && columns.emplace(table_fields(line)).are_named()) {
      if (!columns->has("row")) row_of_id = index_ids(dataset);
      continue;
    }
    if (columns->has("dataset") && columns->field("dataset", line, lines) != name) {
      throw InputError("{}: a row of {}, but rows are to be removed from {}. Keep only the lines of that dataset.",
                       lines.where(), columns->field("dataset", line, lines), name);
    }
    const std::string field = columns->field(row_of_id.empty() ? "row" : "id", line, lines);
    const auto row =
        row_of_id.empty() ? row_by_number(field, dataset.size(), lines) : row_by_id(field, row_of_id, lines);
    if (listed[row]) {
      throw InputError("{}: '{}' is listed twice.{}", lines.where(), field,
                       columns->has("epoch") ? " Keep only the lines of one epoch." : "");
    }
    listed[row] = true;
    rows.push_back(row);
  }
  return rows;
}

}  // namespace sweepmap
