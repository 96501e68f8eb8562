#include "data/row_list.hpp"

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

}  // namespace

Rows read_row_list(const fs::path& path, const Dataset& dataset) {
  Rows rows;
  RowOfId row_of_id;
  std::vector<bool> listed(dataset.size());
  LineReader lines(path);
  bool first_line = true;
  bool is_table = false;
  for (std::string line; lines.next(line);) {
    if (trim(line).empty()) continue;
    // Without a header, "3,5,8" must not pass for row 3.
    const std::string_view first_field = trim(std::string_view(line).substr(0, line.find_first_of("\t,")));
    if (std::exchange(first_line, false) && (first_field == "row" || first_field == "id")) {
      if (first_field == "id") row_of_id = index_ids(dataset);
      is_table = first_field != trim(line);
      continue;
    }
    const std::string_view field = is_table ? first_field : trim(line);
    const auto row =
        row_of_id.empty() ? row_by_number(field, dataset.size(), lines) : row_by_id(field, row_of_id, lines);
    if (listed[row]) throw InputError("{}: '{}' is listed twice.", lines.where(), field);
    listed[row] = true;
    rows.push_back(row);
  }
  return rows;
}

}  // namespace sweepmap
