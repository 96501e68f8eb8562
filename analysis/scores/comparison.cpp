#include "analysis/scores/comparison.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

// With each value spelt as the summary has it. Nothing if the summary lacks one.
std::optional<Coordinates> find_values(const Summary& summary, Coordinates wanted) {
  for (auto& [dimension, value] : wanted) {
    if (!summary.values.contains(dimension)) return std::nullopt;
    const Words& values = summary.values.at(dimension);
    const auto found = std::ranges::find_if(values, [&](const std::string& other) { return same_value(value, other); });
    if (found == values.end()) return std::nullopt;
    value = *found;
  }
  return wanted;
}

// Empty if the two hold the very same values, as removing nothing in two ways does.
std::vector<double> paired_differences(const Entry& entry, const Entry& baseline) {
  std::vector<double> differences;
  bool is_same = true;
  for (const Sample& sample : entry.samples) {
    const auto partner = std::ranges::find(baseline.samples, sample.replicate, &Sample::replicate);
    if (!sample.is_counted || partner == baseline.samples.end() || !partner->is_counted) continue;
    differences.push_back(sample.measured.value - partner->measured.value);
    is_same = is_same && sample.cell->run == partner->cell->run && differences.back() == 0;
  }
  return is_same ? std::vector<double>() : differences;
}

}  // namespace

void compare_with_baseline(Summary& summary, const Item& item) {
  if (item.baseline.empty()) return;
  const std::optional<Coordinates> baseline = find_values(summary, item.baseline);
  if (!baseline) {
    Words wanted;
    for (const auto& [dimension, value] : item.baseline) wanted.push_back(dimension + "=" + value);
    summary.notes.push_back(std::format("No run has the baseline {}, so there are no differences.", join(wanted)));
    return;
  }
  std::map<Coordinates, const Entry*> entry_at;
  for (const Entry& entry : summary.entries) entry_at[entry.at] = &entry;

  // Entries that compare the same runs on the same rows are one test.
  Words tests;
  std::vector<double> p_values;
  std::map<Entry*, std::size_t> test_of_entry;
  for (Entry& entry : summary.entries) {
    Coordinates at = *baseline;
    at.insert(entry.at.begin(), entry.at.end());
    const auto differences = entry_at.contains(at) ? paired_differences(entry, *entry_at[at]) : std::vector<double>();
    if (differences.empty()) continue;
    entry.difference = {statistics_of(differences)};
    std::string test = describe(entry.at, {"dataset", "slice", "metric", "epoch"});
    for (const Entry* side : {&std::as_const(entry), entry_at[at]}) {
      for (const Sample& sample : side->samples) test += " " + sample.cell->run->id;
    }
    test_of_entry[&entry] = add_once(tests, test);
    if (p_values.size() < tests.size()) p_values.push_back(entry.difference->paired.p);
  }
  const std::vector<double> corrected = holm(p_values);
  for (const auto& [entry, test] : test_of_entry) entry->difference->corrected_p = corrected[test];
}

void attach_published(Summary& summary, const Item& item) {
  std::size_t unplaced = 0;
  for (const Published& published : item.published) {
    const std::optional<Coordinates> at = find_values(summary, published.at);
    bool is_placed = false;
    for (Entry& entry : summary.entries) {
      if (!at || !std::ranges::includes(entry.at, *at)) continue;
      // Unless it says otherwise, a published value is the accuracy on a whole set.
      if (!at->contains("slice") && !has({"all", "held_out"}, entry.at.at("slice"))) continue;
      if (!at->contains("metric") && entry.at.at("metric") != "accuracy") continue;
      entry.published = &published;
      is_placed = true;
    }
    unplaced += is_placed ? 0 : 1;
  }
  if (unplaced == 0) return;
  summary.notes.push_back(std::format("Not shown, for want of such runs: {}.", count_of(unplaced, "published value")));
}

}  // namespace sweepmap::analysis
