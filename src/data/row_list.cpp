#include "data/row_list.hpp"

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/formats/table.hpp"

namespace sweepmap {
namespace {

std::int32_t row_by_id(std::string_view id, const RowOfId& rows, const TableReader& table) {
  const auto found = rows.find(id);
  if (found == rows.end()) throw InputError("{}: the dataset has no row with id '{}'.", table.where(), id);
  if (found->second == several_rows) {
    throw InputError("{}: several rows have id '{}'. List row numbers instead.", table.where(), id);
  }
  return found->second;
}

std::int32_t row_by_number(std::string_view text, std::size_t rows, const TableReader& table) {
  const auto number = parse_number(text);
  if (!number || *number != std::floor(*number) || *number < 0 || *number >= static_cast<double>(rows)) {
    throw InputError("{}: '{}' is not a row number from 0 to {}. To list ids, make the first line 'id'.", table.where(),
                     text, rows - 1);
  }
  return static_cast<std::int32_t>(*number);
}

// A report's CSV may have put an apostrophe before the id.
void check_id_of_row(std::string_view id, std::int32_t row, const Dataset& dataset, const TableReader& table) {
  const std::string_view own = trim(dataset.id[row]);
  if (id.empty() || id == own || (id.starts_with('\'') && id.substr(1) == own)) return;
  throw InputError(
      "{}: row {} has id '{}' in the dataset, not '{}'. The list is of other rows or another order; keep only its "
      "column id.",
      table.where(), row, own, id);
}

std::optional<std::size_t> list_column(const TableReader& table, std::string_view name) {
  const auto found = std::ranges::find(table.header(), name, lower_case);
  return found == table.header().end() ? std::nullopt : std::optional<std::size_t>(found - table.header().begin());
}

// Without a header there is one column, so that "3,5,8" cannot pass for row 3.
TableReader open_row_list(const fs::path& path) {
  LineReader lines(path);
  std::string first;
  while (lines.next(first) && trim(first).empty()) continue;
  if (!trim(first).empty() && !parse_number(trim(first))) {
    TableReader table(path, {});
    if (list_column(table, "row") || list_column(table, "id")) return table;
  }
  return {path, {.format = "tsv", .header = {"row"}}};
}

}  // namespace

Rows read_row_list(const fs::path& path, const Dataset& dataset, std::string_view name) {
  TableReader table = open_row_list(path);
  const auto numbers = list_column(table, "row");
  const auto datasets = list_column(table, "dataset");
  const auto ids = list_column(table, "id");
  const std::size_t column = numbers ? *numbers : *ids;
  const RowOfId row_of_id = numbers ? RowOfId() : index_ids(dataset);
  Rows rows;
  std::vector<bool> listed(dataset.size());
  for (std::vector<std::string_view> fields; table.next(fields);) {
    if (datasets && trim(fields[*datasets]) != name) {
      throw InputError("{}: a row of {}, but rows are to be removed from {}. Keep only the lines of that dataset.",
                       table.where(), fields[*datasets], name);
    }
    const std::string_view field = trim(fields[column]);
    const auto row = numbers ? row_by_number(field, dataset.size(), table) : row_by_id(field, row_of_id, table);
    if (numbers && ids) check_id_of_row(trim(fields[*ids]), row, dataset, table);
    if (listed[row]) {
      throw InputError("{}: '{}' is listed twice.{}", table.where(), field,
                       list_column(table, "epoch") ? " Keep only the lines of one epoch." : "");
    }
    listed[row] = true;
    rows.push_back(row);
  }
  return rows;
}

}  // namespace sweepmap
