#include "data/columns.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t longest_short_value = 64;

using Names = std::vector<std::string_view>;

// In lower case, and in order of preference.
const Names text_a_names{"text_a", "sentence1", "premise", "question1", "sentence_a", "#1 string", "text1"};
const Names text_b_names{"text_b", "sentence2", "hypothesis", "question2", "sentence_b", "#2 string", "text2"};
const Names label_names{"gold_label", "label", "labels", "is_duplicate", "entailment_judgment", "quality"};
const Names id_names{"pairid", "pair_id", "id", "idx", "index", "guid"};

std::optional<std::size_t> find_column(const TableReader& table, const std::string& wanted, const Names& well_known,
                                       std::string_view setting) {
  const auto& header = table.header();
  for (const std::string_view name : wanted.empty() ? well_known : Names{wanted}) {
    const auto matches = [&](const std::string& column) { return lower_case(column) == lower_case(name); };
    const auto found = std::ranges::find_if(header, matches);
    if (found == header.end()) continue;
    if (std::ranges::count_if(header, matches) > 1) {
      throw InputError("{}: two columns are called '{}'. Rename one.", table.where(), *found);
    }
    return found - header.begin();
  }
  if (wanted.empty()) return std::nullopt;
  throw InputError("{}: no column '{}' for {}, only {}{}", table.where(), wanted, setting, join(header),
                   did_you_mean(wanted, header));
}

int bracket_depth(std::string_view parse) {
  int depth = 0;
  int deepest = 0;
  for (const char c : parse) {
    depth += (c == '(') - (c == ')');
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

}  // namespace

ColumnRoles find_column_roles(const TableReader& table, const DatasetSource& source) {
  const auto text_a = find_column(table, source.text_a, text_a_names, "text_a");
  const bool single = source.text_b == "none";
  const auto text_b = single ? std::nullopt : find_column(table, source.text_b, text_b_names, "text_b");
  if (!text_a || (!text_b && !single)) {
    throw InputError(
        "{}: cannot tell which of the columns {} hold the texts. Name them with text_a and text_b (or text_b: none) "
        "under the job's datasets; for a file with no header, list its columns with header.",
        table.where(), join(table.header()));
  }
  return {.text_a = *text_a,
          .text_b = text_b,
          .label = source.label == "none" ? std::nullopt : find_column(table, source.label, label_names, "label"),
          .id = find_column(table, source.id, id_names, "id")};
}

OtherColumns::OtherColumns(const std::vector<std::string>& header, const ColumnRoles& roles) {
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (i == roles.text_a || i == roles.text_b || i == roles.label || i == roles.id || header[i].empty()) continue;
    if (header[i].ends_with("_binary_parse")) continue;
    if (header[i].ends_with("_parse")) {
      parses_.push_back(i);
    } else {
      kept_.push_back({.index = i, .name = header[i]});
    }
  }
}

void OtherColumns::add(const std::vector<std::string_view>& fields) {
  std::erase_if(kept_, [&](const Kept& column) { return fields[column.index].size() > longest_short_value; });
  for (Kept& column : kept_) column.values.emplace_back(fields[column.index]);
  if (parses_.empty()) return;
  int height = 0;
  for (const std::size_t index : parses_) height = std::max(height, bracket_depth(fields[index]));
  parse_height_.push_back(height);
}

std::map<std::string, Column> OtherColumns::finish() {
  std::map<std::string, Column> columns;
  for (Kept& column : kept_) {
    // In HDF5 a slash separates groups, and a lone dot is the group itself.
    std::ranges::replace(column.name, '/', '_');
    while (column.name == "." || columns.contains(column.name)) column.name += '_';
    columns.emplace(column.name, std::move(column.values));
  }
  if (!parses_.empty()) columns.emplace("parse_height", std::move(parse_height_));
  return columns;
}

Column read_side_file(const fs::path& path, std::size_t rows) {
  std::vector<std::string> texts;
  std::vector<double> numbers;
  LineReader lines(path);
  for (std::string line; lines.next(line);) {
    texts.emplace_back(trim(line));
    if (const auto number = parse_number(texts.back())) numbers.push_back(*number);
  }
  if (texts.size() != rows) {
    throw InputError("{}: {}, but its dataset has {}. A side file has one value per row and no header.", path.string(),
                     count_of(texts.size(), "line"), count_of(rows, "row"));
  }
  return numbers.size() == rows ? Column(std::move(numbers)) : Column(std::move(texts));
}

}  // namespace sweepmap
