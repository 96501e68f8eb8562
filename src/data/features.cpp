#include "data/features.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>
#include <utility>

#include "common/strings.hpp"
#include "data/missing_values.hpp"
#include "data/overlap.hpp"
#include "data/word_list.hpp"
#include "data/wording.hpp"

namespace sweepmap {
namespace {

constexpr int default_bins = 4;

// Nothing if there are more than `most`.
template <typename T>
std::optional<std::set<T>> distinct(const std::vector<T>& values, std::size_t most) {
  std::set<T> seen;
  for (const T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value)) continue;
    }
    if (seen.insert(value).second && seen.size() > most) return std::nullopt;
  }
  return seen;
}

template <typename T>
Categories by_value(const std::vector<T>& values, const std::set<T>& seen) {
  const std::vector<T> sorted(seen.begin(), seen.end());
  Categories categories;
  // Adding 0 turns -0 into 0.
  for (const T& value : sorted) categories.values.push_back(std::format("{}", value + T()));
  for (const T& value : values) {
    const auto found = std::ranges::lower_bound(sorted, value);
    categories.of_row.push_back(found != sorted.end() && *found == value ? static_cast<int>(found - sorted.begin())
                                                                         : -1);
  }
  return categories;
}

// Rows without a number are a slice too, as are those without a word.
Categories with_blanks(Categories categories) {
  if (std::ranges::count(categories.of_row, -1) == 0) return categories;
  std::ranges::replace(categories.of_row, -1, static_cast<std::int32_t>(categories.values.size()));
  categories.values.emplace_back();
  return categories;
}

// So that 10 follows 9.
Categories in_order_of_labels(Categories categories) {
  Words sorted = categories.values;
  sort_labels(sorted);
  if (sorted == categories.values) return categories;
  std::vector<std::int32_t> places;
  for (const std::string& value : categories.values)
    places.push_back(static_cast<std::int32_t>(std::ranges::find(sorted, value) - sorted.begin()));
  for (std::int32_t& value : categories.of_row) value = places[value];
  return {sorted, std::move(categories.of_row)};
}

Categories by_bin(const std::vector<double>& values, const Bins& bins) {
  std::vector<double> sorted;
  std::ranges::copy_if(values, std::back_inserter(sorted), [](double value) { return !std::isnan(value); });
  std::ranges::sort(sorted);
  std::vector<double> edges = bins.edges;
  const int count = bins.count > 0 ? bins.count : default_bins;
  for (int i = 1; bins.edges.empty() && !sorted.empty() && i < count; ++i) {
    // Rounded as its name shows it, so that the name says which rows it holds.
    const double edge = parse_number(std::format("{:.4g}", sorted[sorted.size() * i / count])).value_or(0);
    if (edge > (edges.empty() ? sorted.front() : edges.back())) edges.push_back(edge);
  }
  Categories categories;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    categories.values.push_back(i == 0 ? std::format("<{}", edges[0])
                                       : std::format("[{}, {})", edges[i - 1], edges[i]));
  }
  categories.values.push_back(edges.empty() ? "any" : std::format(">={}", edges.back()));
  for (const double value : values) {
    const auto bin = static_cast<int>(std::ranges::upper_bound(edges, value) - edges.begin());
    categories.of_row.push_back(std::isnan(value) ? -1 : bin);
  }
  return categories;
}

}  // namespace

Words features_of(const Dataset& data) {
  Words features =
      keys_of(data.columns) + Words{"label", "binary_label", "length", "length_a", "length_b", "negation_word"};
  if (data.text_b.empty()) return features;
  features = features + Words{"overlap", "m1", "m2"};
  return data.labels.positive_index() < 0 ? features
                                          : features + Words{"minority", "lexical_overlap", "subsequence", "negation"};
}

std::string hint_for_feature(const std::string& feature, const Words& known) {
  if (feature.find('(') != std::string::npos)
    return ". Write a list of words as has(no never), or with has_a or has_b for one text of a pair, or as COLUMN "
           "has(...).";
  const std::string hint = did_you_mean(feature, known);
  return hint.empty() ? ", only " + join(known) + ". A column of free text is not kept." : hint;
}

bool has_feature(const Dataset& data, const std::string& feature) {
  return has(features_of(data), feature) || parse_word_list(feature, data);
}

void Features::look_for_words(const std::string& feature) {
  if (!is_word_list(feature)) return;
  load_texts_();
  const std::optional<WordList> list = parse_word_list(feature, data_);
  if (!list) return;
  Categories& tags = tags_[feature] = {{"no", "yes"}};
  for (std::size_t row = 0; row < data_.size(); ++row) tags.of_row.push_back(list->is_in(row) ? 1 : 0);
}

void Features::measure_texts(const std::string& feature) {
  if (measures_.contains(feature) || tags_.contains(feature)) return;
  const bool is_overlap = has({"overlap", "m1", "m2", "minority", "lexical_overlap"}, feature);
  const bool is_wording = has({"length", "length_a", "length_b", "subsequence", "negation"}, feature);
  if (!is_overlap && !is_wording) return look_for_words(feature);
  load_texts_();
  if (data_.text_a.empty()) return;

  const int positive = data_.labels.positive_index();
  const bool can_tag = positive >= 0 && !data_.text_b.empty();
  const auto tag = [&](const char* name, std::size_t row, bool applies, bool suggests_positive) {
    Categories& tags = tags_[name];
    if (tags.values.empty()) tags.values = {"support", "contradict", "none"};
    const bool supports = (data_.label[row] == positive) == suggests_positive;
    tags.of_row.push_back(!applies || data_.label[row] == unlabelled ? 2 : supports ? 0 : 1);
  };
  if (is_overlap && !data_.text_b.empty() && !measures_.contains("overlap")) {
    if (can_tag) tags_["minority"].values = {"no", "yes"};
    for (std::size_t row = 0; row < data_.size(); ++row) {
      const Overlap overlap = measure_overlap(data_.text_a[row], data_.text_b[row]);
      measures_["overlap"].push_back(overlap.overlap);
      measures_["m1"].push_back(overlap.m1);
      measures_["m2"].push_back(overlap.m2);
      if (!can_tag) continue;
      tags_["minority"].of_row.push_back(is_minority(data_, row, overlap) ? 1 : 0);
      tag("lexical_overlap", row, overlap.m2 == 1, true);
    }
  }
  if (is_wording && !measures_.contains("length")) {
    for (std::size_t row = 0; row < data_.size(); ++row) {
      const Wording wording = measure_wording(data_.text_a[row], data_.second_text(row).value_or(""));
      measures_["length_a"].push_back(wording.length_a);
      measures_["length_b"].push_back(wording.length_b);
      measures_["length"].push_back(wording.length_a + wording.length_b);
      if (!can_tag) continue;
      tag("subsequence", row, wording.is_subsequence, true);
      tag("negation", row, wording.adds_negation, false);
    }
  }
}

std::optional<std::vector<double>> Features::numbers(const std::string& feature) {
  if (!data_.columns.contains(feature)) {
    measure_texts(feature);
    return measures_.contains(feature) ? std::optional(measures_.at(feature)) : std::nullopt;
  }
  const Column& column = data_.columns.at(feature);
  if (const auto* stored = std::get_if<std::vector<double>>(&column)) return *stored;
  std::vector<double> values;
  for (const std::string& text : std::get<Words>(column)) {
    const std::optional<double> value = parse_number(text);
    if (!value && !text.empty() && !is_word_for_nothing(text)) return std::nullopt;
    values.push_back(value.value_or(NAN));
  }
  return values;
}

std::optional<Categories> Features::categories(const std::string& feature, const Bins& bins) {
  if (feature == "label") return Categories{data_.labels.names, data_.label};
  const auto column = data_.columns.find(feature);
  const Words* texts = column == data_.columns.end() ? nullptr : std::get_if<Words>(&column->second);
  if (column == data_.columns.end()) {
    if (feature == "binary_label") return as_binary(data_.label);
    measure_texts(feature);
    if (tags_.contains(feature)) return tags_.at(feature);
  }
  const bool wants_bins = bins != Bins();
  if (const auto values = numbers(feature)) {
    const auto seen = wants_bins ? std::nullopt : distinct(*values, few_values);
    if (!seen) return with_blanks(by_bin(*values, bins));
    if (texts == nullptr) return with_blanks(by_value(*values, *seen));
  }
  if (texts == nullptr) return std::nullopt;
  return in_order_of_labels(by_value(*texts, *distinct(*texts, data_.size())));
}

Words Features::columns_with_few_values() const {
  Words names;
  const std::size_t most = std::min(few_values, data_.size() - 1);
  for (const auto& [name, column] : data_.columns) {
    if (std::visit([&](const auto& values) { return distinct(values, most).has_value(); }, column))
      names.push_back(name);
  }
  return names;
}

Categories Features::as_binary(const std::vector<std::int32_t>& labels) const {
  const int positive = data_.labels.positive_index();
  if (positive < 0) return {data_.labels.names, labels};
  // One spelling, so that every set of a task has the same two values.
  const std::string name = label_key(data_.labels.positive);
  Categories categories{{name, "not_" + name}, labels};
  for (std::int32_t& label : categories.of_row) label = label < 0 ? label : label == positive ? 0 : 1;
  return categories;
}

}  // namespace sweepmap
