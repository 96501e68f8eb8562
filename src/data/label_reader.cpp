#include "data/label_reader.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/column_names.hpp"

namespace sweepmap {
namespace {

// 1.0 is 1, and ENTAILMENT is entailment.
std::string plain_spelling(std::string_view field) {
  field = trim(field);
  if (const auto number = parse_number(field)) return std::format("{}", *number);
  return is_well_known_label(field) ? lower_case(field) : std::string(field);
}

}  // namespace

LabelReader::LabelReader(const DatasetSource& source, std::string column)
    : source_(source), column_(std::move(column)) {
  for (const auto& [written, name] : source.labels) index_of_name(name);
}

int LabelReader::index_of_name(const std::string& name) {
  if (const int index = seen_.index_of(name); index >= 0) return index;
  seen_.names.push_back(name);
  return static_cast<int>(seen_.names.size()) - 1;
}

int LabelReader::index_of_new_spelling(std::string_view field, const TableReader& table) {
  const std::string name = plain_spelling(field);
  for (const auto& [written, meaning] : source_.labels) {
    if (label_key(plain_spelling(written)) == label_key(name)) return index_of_name(meaning);
  }
  if (name.empty() || name == "-" || name == "-1") return unlabelled;
  if (!source_.labels.empty() && seen_.index_of(name) < 0) {
    std::vector<std::string> known;
    known.reserve(source_.labels.size());
    for (const auto& [written, meaning] : source_.labels) known.push_back(written);
    throw InputError("{}: label '{}' is not one of {} ({}). Correct the row, or add it under labels.", table.where(),
                     name, join(known), source_.origin);
  }
  if (seen_.names.size() == most_labels) {
    throw InputError("{}: column '{}' has more than {} different labels. Name the right column with label.",
                     table.where(), column_, most_labels);
  }
  if (source_.labels.empty() && !is_well_known_label(name) && !first_stranger_) first_stranger_ = {name, table.where()};
  return index_of_name(name);
}

void LabelReader::add(std::string_view field, const TableReader& table) {
  auto known = index_of_spelling_.find(field);
  if (known == index_of_spelling_.end()) {
    known = index_of_spelling_.emplace(field, index_of_new_spelling(field, table)).first;
  }
  rows_.push_back(known->second);
}

LabelSet LabelReader::settle_task() const {
  LabelSet set = infer_label_set(seen_.names);
  const bool zero_or_one = std::ranges::all_of(set.names, [](auto& name) { return name == "0" || name == "1"; });
  if (zero_or_one && (column_key(column_) == "isduplicate" || column_ == "Quality")) {  // QQP and MRPC
    set.task = "paraphrase";
    set.positive = "1";
  }
  if (!source_.task.empty()) set.task = source_.task;
  if (!source_.positive.empty()) {
    const auto mapped = source_.labels.find(source_.positive);
    const int index = set.index_of(mapped == source_.labels.end() ? source_.positive : mapped->second);
    if (index < 0) {
      throw InputError("{}: positive is '{}', but the labels of {} are {}.", source_.origin, source_.positive,
                       source_.name, join(set.names));
    }
    set.positive = set.names[index];
  }
  // A challenge set may hold no positive row, and a head is still scored on it as positive against the rest.
  if (!set.positive.empty() && set.positive_index() < 0) set.names.push_back(set.positive);
  std::ranges::sort(set.names);
  return set;
}

// Among well-known labels, another is more likely a slip than a class.
void LabelReader::refuse_stranger() const {
  std::vector<std::string> known;
  std::ranges::copy_if(seen_.names, std::back_inserter(known), is_well_known_label);
  if (!first_stranger_ || known.size() < 2) return;
  throw InputError("{}: unknown label '{}' among {}. Correct the row, or list the classes under labels{}",
                   first_stranger_->where, first_stranger_->name, join(known),
                   did_you_mean(first_stranger_->name, known));
}

std::optional<std::string> LabelReader::doubt() const {
  if (!source_.labels.empty()) return std::nullopt;
  const auto is_number = [](const std::string& name) { return parse_number(name).has_value(); };
  const bool has_numbers = std::ranges::any_of(seen_.names, is_number);
  constexpr auto words_for_nothing = std::to_array<std::string_view>({"na", "n/a", "#n/a", "nan", "null"});
  for (const std::string& name : seen_.names) {
    if ((has_numbers && !is_number(name)) || std::ranges::count(words_for_nothing, lower_case(name)) > 0) {
      return std::format(
          "'{}' is taken as a class. If it is one, list the classes under labels; if it means no label, "
          "empty those fields.",
          name);
    }
  }
  return std::nullopt;
}

void LabelReader::finish(Dataset& dataset) {
  refuse_stranger();
  dataset.labels = settle_task();
  std::vector<int> sorted_index;
  sorted_index.reserve(seen_.names.size());
  for (const std::string& name : seen_.names) sorted_index.push_back(dataset.labels.index_of(name));
  for (std::int32_t& label : rows_) {
    if (label != unlabelled) label = sorted_index[label];
  }
  dataset.label = std::move(rows_);
}

}  // namespace sweepmap
