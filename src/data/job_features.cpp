#include "data/job_features.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/column_values.hpp"

namespace sweepmap {

void JobFeatures::use_for_groups(const Grouping& groups) {
  for (const SliceSpec& spec : groups) {
    for (const Term& term : spec.terms) of_groups_.insert(term.feature);
  }
}

void JobFeatures::share_bins(const BinsByFeature& bins) {
  if (!shared_) shared_ = bins;
  std::erase_if(*shared_,
                [&](const auto& entry) { return !bins.contains(entry.first) || bins.at(entry.first) != entry.second; });
}

Bins JobFeatures::settle(const std::string& feature, const Bins& asked) {
  constexpr int default_count = 4;
  const bool gives_groups = of_groups_.contains(feature);
  std::optional<std::vector<double>> first;
  std::unordered_set<double> seen;
  for (const std::string& name : sets_) {
    Features* set = features_of_(name);
    if (set == nullptr || !set->may_have_numbers(feature)) continue;
    const std::optional<std::vector<double>> numbers = set->numbers(feature);
    if (!numbers) return {};
    if (std::ranges::all_of(*numbers, [](double number) { return std::isnan(number); })) continue;
    if (!first) first = numbers;
    if (asked.count > 0 || (gives_groups && !set->has_column(feature)))
      return {equal_edges(*first, asked.count > 0 ? asked.count : default_count)};
    // Such as the numbers of annotators.
    if (gives_groups && std::ranges::none_of(*numbers, [](double number) { return number > std::floor(number); }))
      return {};
    for (const double number : *numbers) {
      if (!std::isnan(number) && seen.insert(number).second && seen.size() > few_values)
        return {equal_edges(*first, default_count)};
    }
    // What is trained must not change with the sets that are only scored.
    if (gives_groups) break;
  }
  return {};
}

Bins JobFeatures::bins_of(const Term& term) {
  Bins asked = term.bins;
  if (asked == Bins() && term.value && parse_number(*term.value)) return {};
  if (asked == Bins() && shared_ && shared_->contains(term.feature)) asked = shared_->at(term.feature);
  if (!asked.edges.empty()) return asked;
  const auto [entry, is_new] = settled_.try_emplace({term.feature, asked});
  if (is_new) entry->second = settle(term.feature, asked);
  return entry->second;
}

std::optional<Categories> JobFeatures::categories(const std::string& set, const Term& term) {
  Features* features = features_of_(set);
  if (features == nullptr) return std::nullopt;
  return features->categories(term.feature, features->may_have_numbers(term.feature) ? bins_of(term) : Bins());
}

void JobFeatures::check_values(const Term& term, const std::string& where) {
  if (!checked_.insert(term).second) return;
  std::map<std::string, std::pair<std::string, std::string>> spellings;  // Each with its set.
  for (const std::string& name : sets_) {
    Features* set = features_of_(name);
    if (set == nullptr) continue;
    const auto comparison = set->has_column(term.feature) ? std::nullopt : parse_comparison(term.feature);
    const std::string& column = comparison ? comparison->feature : term.feature;
    if (!set->has_column(column) || (set->numbers(column) && spellings.empty())) continue;
    const Words values = set->categories(column).value_or(Categories()).values;
    const auto is_word = [](const std::string& value) { return !number_in(value); };
    // A spreadsheet's #DIV/0! would otherwise make each number a value of its own.
    const bool needs_numbers = comparison || term.bins != Bins() ||
                               (!values.empty() && 2 * std::ranges::count_if(values, is_word) < std::ssize(values) &&
                                std::ranges::none_of(values, [&](auto& one) { return is_word(one) && one[0] != '#'; }));
    for (const std::string& value : values) {
      if (needs_numbers && is_word(value)) {
        throw InputError(
            "{}: column '{}' of {} has '{}' where a number is needed. Correct it, or leave the cell empty.", where,
            column, name, value);
      }
      const auto& [other, other_set] = spellings.try_emplace(without_case(value), value, name).first->second;
      if (other == value) continue;
      throw InputError(
          "{}: column '{}' has '{}' in {} and '{}' in {}, which differ only in case. Spell them alike, or "
          "more unlike if they are two values.",
          where, column, other, other_set, value, name);
    }
  }
}

}  // namespace sweepmap
