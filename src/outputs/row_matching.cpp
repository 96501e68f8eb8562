#include "outputs/row_matching.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "outputs/evidence.hpp"
#include "outputs/output_records.hpp"

namespace sweepmap {
namespace {

// GLUE's files, Trainer's and pandas' number their lines, from 0 or 1, whatever ids the dataset has.
bool has_line_numbers(const OutputFile& file) {
  if (!has({"index", "idx"}, lower_case(file.id_column)) && !names_frame_index(file.id_column)) return false;
  const std::size_t first = file.ids.front() == "1" ? 1 : 0;
  for (std::size_t i = 0; i < file.records; ++i) {
    if (file.ids[i] != std::to_string(first + i)) return false;
  }
  return true;
}

bool has_repeats(const Words& values) { return std::set(values.begin(), values.end()).size() < values.size(); }

Placement rows_in_order(const OutputFile& file, const MatchRules& rules) {
  if (file.records != rules.data->size()) {
    throw InputError("{}: {}, but {} has {}. Without ids, a file must have every row, in the dataset's order.",
                     file.path.string(), count_of(file.records, "row"), rules.name, rules.data->size());
  }
  const bool is_assumed = rules.by == MatchBy::whatever_fits && (file.ids.empty() || has_line_numbers(file));
  if (is_assumed) check_no_other_order(file, rules);
  Rows rows(file.records);
  std::iota(rows.begin(), rows.end(), 0);
  return {rows, "order"};
}

Placement rows_by_number(const OutputFile& file, const Words& numbers, const MatchRules& rules) {
  Rows rows;
  for (const std::string& number : numbers) {
    const auto row = index_below(number, rules.data->size());
    if (!row) {
      throw InputError("{}: '{}' is not a row of {}, which go from 0 to {}.", file.path.string(), number, rules.name,
                       rules.data->size() - 1);
    }
    rows.push_back(*row);
  }
  return {rows, std::format("row number ('{}')", file.rows.empty() ? file.id_column : "row")};
}

// Up to the first id that is not that of one row.
Rows rows_by_id(const OutputFile& file, const Dataset& data) {
  const RowOfId row_of_id = index_ids(data);
  Rows rows;
  for (const std::string& id : file.ids) {
    const auto found = row_of_id.find(id);
    if (found == row_of_id.end() || found->second == several_rows) break;
    rows.push_back(found->second);
  }
  return rows;
}

// Of an index that need not hold ids, if it does not. `by_id` is what it would give as ids.
std::optional<Placement> rows_by_index(const OutputFile& file, const Rows& by_id, const MatchRules& rules) {
  const Dataset& data = *rules.data;
  const bool may_be_ids = by_id.size() == file.records;
  if (has_line_numbers(file)) {
    if (file.records != data.size()) {
      throw InputError(
          "{}: {}, but {} has {}, and '{}' may only count the lines, which does not tell which rows they are. Write "
          "every row, or the dataset's ids; or give --match id or row if it holds those.",
          file.path.string(), count_of(file.records, "row"), rules.name, data.size(), file.id_column);
    }
    if (!may_be_ids) return rows_in_order(file, rules);
    throw InputError("{}: '{}' may count its lines or be the ids of {}, whose order differs. Give --match order or id.",
                     file.path.string(), file.id_column, rules.name);
  }
  const auto is_row = [&](const std::string& id) { return index_below(id, data.size()).has_value(); };
  if (!names_frame_index(file.id_column) || data.text_a.empty() || !std::ranges::all_of(file.ids, is_row)) return {};
  Placement by_number = rows_by_number(file, file.ids, rules);
  if (!may_be_ids || by_number.rows == by_id) return by_number;
  throw InputError("{}: '{}' may hold row numbers or the ids of {}, which differ. Give --match row or id.",
                   file.path.string(), file.id_column, rules.name);
}

}  // namespace

std::optional<std::int32_t> index_below(const std::string& text, std::size_t count) {
  const double number = parse_number(text).value_or(-1);
  if (number < 0 || number != std::floor(number) || number >= static_cast<double>(count)) return std::nullopt;
  return static_cast<std::int32_t>(number);
}

Placement row_of_each_record(const OutputFile& file, const MatchRules& rules) {
  const Dataset& data = *rules.data;
  // With ids that repeat, the later error names the row that is there twice.
  if (file.records > data.size() && !has_repeats(file.ids.empty() ? file.rows : file.ids)) {
    throw InputError("{}: {}, but {} has {}. Check the dataset. If its where leaves rows out, leave them out here too.",
                     file.path.string(), count_of(file.records, "row"), rules.name, data.size());
  }
  if (rules.by == MatchBy::order) return rows_in_order(file, rules);
  if (file.ids.empty() && !file.rows.empty() && rules.by != MatchBy::id) return rows_by_number(file, file.rows, rules);
  if (file.ids.empty() && rules.by != MatchBy::whatever_fits) {
    throw InputError("{}: has no ids to match. Leave out --match.", file.path.string());
  }
  if (rules.by == MatchBy::row) return rows_by_number(file, file.rows.empty() ? file.ids : file.rows, rules);
  if (file.ids.empty()) return rows_in_order(file, rules);
  const std::string by_id = std::format("id ('{}')", file.id_column);
  if (file.ids == data.id) return {rows_in_order(file, rules).rows, has_line_numbers(file) ? "order" : by_id};
  // Row numbers tell apart the rows that share an id, as some of MultiNLI's do.
  const auto has_its_id = [&](const std::string& number, const std::string& id) {
    const auto row = index_below(number, data.size());
    return row && data.id[*row] == id;
  };
  if (std::ranges::equal(file.rows, file.ids, has_its_id)) return rows_by_number(file, file.rows, rules);

  const Rows rows = rows_by_id(file, data);
  if (rules.by == MatchBy::whatever_fits) {
    if (const auto placement = rows_by_index(file, rows, rules)) return *placement;
  }
  if (rows.size() == file.records) return {rows, by_id};
  const std::string& id = file.ids[rows.size()];
  const std::string fault = has(data.id, id) ? std::format("several rows of {} have", rules.name)
                                             : std::format("no row of {} has", rules.name);
  throw InputError(
      "{}: {} the id '{}'; its first is '{}'. Check the dataset. Give --match row if the ids are row numbers, or "
      "--match order if the file has the dataset's order.",
      file.path.string(), fault, id, data.id.front());
}

}  // namespace sweepmap
