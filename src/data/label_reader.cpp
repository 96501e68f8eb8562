#include "data/label_reader.hpp"

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/column_names.hpp"
#include "data/column_values.hpp"

namespace sweepmap {
namespace {

constexpr std::string_view no_label_name = "-";
constexpr int minus_one = -2;  // In place of an index: unlabelled, if all the rows bear that out.

// 1.0 is 1, and ENTAILMENT is entailment.
std::string plain_spelling(std::string_view field) {
  field = trim(field);
  if (const auto number = parse_number(field)) return std::format("{}", *number);
  return is_well_known_label(field) ? lower_case(field) : std::string(field);
}

// Beside a threshold, a map's keys 0 and 1 name the two classes. Any other entry gives one score its label.
bool is_about_one_score(const DatasetSource& source, const std::string& written) {
  return source.listed_labels.empty() && (source.labels.at(written) == no_label_name || !has({"0", "1"}, written));
}

// The label under it, and the label from it on.
Words sides_of_threshold(const DatasetSource& source) {
  Words names = source.listed_labels;
  Words of_scores;
  for (const auto& [written, name] : source.labels) {
    if (source.listed_labels.empty()) (is_about_one_score(source, written) ? of_scores : names).push_back(name);
  }
  if (names.empty()) names = {"0", "1"};
  const auto is_known = [&](const std::string& name) { return name == no_label_name || has(names, name); };
  if (names.size() == 2 && label_key(names[0]) != label_key(names[1]) && !has(names, std::string(no_label_name)) &&
      std::ranges::all_of(of_scores, is_known))
    return names;
  throw InputError(
      "{}: threshold makes two classes, so labels must list two names, the lower first, as in [fine, toxic].",
      source.origin);
}

}  // namespace

LabelReader::LabelReader(const DatasetSource& source, std::string column, bool has_class_names, bool has_nli_columns)
    : source_(source),
      column_(std::move(column)),
      has_class_names_(has_class_names),
      has_nli_columns_(has_nli_columns) {
  if (source.threshold) {
    seen_.names = sides_of_threshold(source);
    lists_classes_ = true;
    return;
  }
  for (const auto& [written, name] : source.labels) {
    if (index_of_name(name) != unlabelled) lists_classes_ = true;
  }
}

int LabelReader::index_of_name(const std::string& name) {
  if (name == no_label_name) return unlabelled;
  if (const int index = seen_.index_of(name); index >= 0) return index;
  seen_.names.push_back(name);
  return static_cast<int>(seen_.names.size()) - 1;
}

void LabelReader::refuse_unlisted(const std::string& name, const TableReader& table) const {
  std::vector<std::string> known;
  known.reserve(source_.labels.size());
  for (const auto& [written, meaning] : source_.labels) known.push_back(written);
  const bool lacks_numbers = parse_number(name) && std::ranges::none_of(known, [](auto& written) {
                               return parse_number(written).has_value();
                             });
  throw InputError("{}: label '{}' is not one of {} (the labels of the dataset at {}). {}.", table.where(), name,
                   join(known), source_.origin,
                   lacks_numbers ? "Say which number is which class, with labels: {0: NAME, 1: NAME, ...}"
                                 : "Correct the row, or add it under labels");
}

int LabelReader::index_of_new_spelling(std::string_view field, const TableReader& table) {
  const std::string name = plain_spelling(field);
  for (const auto& [written, meaning] : source_.labels) {
    if (label_key(plain_spelling(written)) == label_key(name)) return index_of_name(meaning);
  }
  if (name.empty() || name == no_label_name) return unlabelled;
  if (!has_class_names_ && parse_number(name) == ignored_label) return unlabelled;
  if (!has_class_names_ && name == "-1") return source_.is_bundled ? unlabelled : minus_one;
  if (lists_classes_ && seen_.index_of(name) < 0) refuse_unlisted(name, table);
  if (const auto number = parse_number(name);
      number && *number != std::floor(*number) && !lists_classes_ && !has_class_names_) {
    throw InputError(
        "{}: label '{}' looks like a score, and sweepmap only classifies. Cut it into two classes with threshold, name "
        "a column of classes with label, or list "
        "these under labels if they are classes.",
        table.where(), name);
  }
  if (seen_.names.size() == most_labels) {
    throw InputError("{}: column '{}' has more than {} different labels. Name the right column with label.",
                     table.where(), column_, most_labels);
  }
  if (!lists_classes_ && seen_.index_of(name) < 0) places_.push_back({name, table.where(), rows_.size()});
  return index_of_name(name);
}

int LabelReader::index_by_threshold(std::string_view field, const TableReader& table) {
  for (const auto& [written, meaning] : source_.labels) {
    if (is_about_one_score(source_, written) && plain_spelling(written) == plain_spelling(field))
      return index_of_name(meaning);
  }
  const std::optional<double> score = trim(field) == no_label_name ? NAN : number_in(field);
  if (!score) {
    throw InputError("{}: {} is '{}', but threshold needs a number. Correct the row, or leave the cell empty.",
                     table.where(), column_, field);
  }
  if (std::isnan(*score)) return unlabelled;
  scores_.add(*score, rows_.size(), table);
  return *score == ignored_label ? unlabelled : *score >= source_.threshold ? 1 : 0;
}

void LabelReader::refuse_doubtful_score(double threshold) const {
  const std::optional<SeenLabel> score = scores_.find_doubtful(threshold, rows_.size());
  if (!score) return;
  throw InputError(
      "{0}: {1} is {2}, which may be a score, a total or a code for no label. Under datasets, set labels: {{0: {3}, 1: "
      "{4}, {2}: \"-\"}}, or write {2}: {5} there if it is a score.",
      score->first_place, column_, score->name, seen_.names[0], seen_.names[1],
      seen_.names[parse_number(score->name) >= threshold ? 1 : 0]);
}

void LabelReader::add(std::string_view field, const TableReader& table) {
  if (source_.threshold) return rows_.push_back(index_by_threshold(field, table));
  auto known = index_of_spelling_.find(field);
  if (known == index_of_spelling_.end()) {
    known = index_of_spelling_.emplace(field, index_of_new_spelling(field, table)).first;
  }
  if (known->second == minus_one && minus_ones_++ == 0) first_minus_one_ = table.where();
  if (known->second >= 0 && !lists_classes_) ++places_[known->second].rows;
  rows_.push_back(known->second == minus_one ? unlabelled : known->second);
}

LabelSet LabelReader::settle_task() const {
  LabelSet set = infer_label_set(seen_.names);
  const bool zero_or_one = std::ranges::all_of(set.names, [](auto& name) { return name == "0" || name == "1"; });
  if (zero_or_one && (column_key(column_) == "isduplicate" || column_ == "Quality")) {  // QQP and MRPC
    set.task = "paraphrase";
    set.positive = "1";
  }
  if (source_.threshold && set.positive.empty()) set.positive = seen_.names[1];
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
  sort_labels(set.names);
  return set;
}

// It is a class in sentiment coded -1, 0, 1, and marks SNLI's few pairs without a label.
void LabelReader::refuse_doubtful_minus_one(const std::string& task) const {
  std::map<double, std::string> numbers;
  for (const auto& [written, index] : index_of_spelling_) {
    if (const auto number = parse_number(trim(written)); number && index >= 0)
      numbers[*number] = plain_spelling(written);
  }
  if (minus_ones_ == 0 || numbers.empty()) return;
  Words classes{"-1"};
  for (const auto& [number, name] : numbers) classes.push_back(name);
  const bool is_nli = task == "nli" || (has_nli_columns_ && !lists_classes_ && classes == Words{"-1", "0", "1", "2"});
  if (is_nli && numbers.begin()->first == 0 && is_rare(minus_ones_, rows_.size())) return;
  throw InputError(
      "{}: the label -1, of {} in {}, may be a class or mean no label. Under datasets, set labels: [{}], or labels: "
      "{{-1: \"-\"}}.",
      first_minus_one_, count_of(minus_ones_, "row"), rows_.size(), join(classes));
}

std::string LabelReader::describe_threshold() const {
  if (!source_.threshold) return "";
  return std::format("{} where {} is at least {}, and else {}", seen_.names[1], column_,
                     number_text(*source_.threshold), seen_.names[0]);
}

void LabelReader::finish(Dataset& dataset) {
  if (source_.threshold) refuse_doubtful_score(*source_.threshold);
  refuse_stranger(places_);
  if (!has_class_names_) refuse_doubtful_classes(places_, rows_.size());
  dataset.labels = settle_task();
  refuse_doubtful_minus_one(dataset.labels.task);
  std::vector<int> sorted_index;
  sorted_index.reserve(seen_.names.size());
  for (const std::string& name : seen_.names) sorted_index.push_back(dataset.labels.index_of(name));
  for (std::int32_t& label : rows_) {
    if (label != unlabelled) label = sorted_index[label];
  }
  dataset.label = std::move(rows_);
}

}  // namespace sweepmap
