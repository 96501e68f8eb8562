#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "analysis/scores/summary_steps.hpp"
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

struct Pairing {
  std::vector<double> differences;
  std::vector<Draws> draws;  // Of each, with the bootstrap.
  bool is_same = true;       // Whether the two hold the very same values, as removing nothing in two ways does.
};

double mean_of(const std::set<const Sample*>& samples) {
  double sum = 0;
  for (const Sample* sample : samples) sum += sample->measured.value;
  return sum / static_cast<double>(samples.size());
}

// The one run of a job that has none of the axes which are averaged over.
bool is_lone(const Entry& entry, const Item& item) {
  const Words& absent = entry.samples.front().cell->absent_axes;
  return entry.samples.size() == 1 && !item.over.empty() &&
         std::ranges::all_of(item.over, [&](auto& axis) { return has(absent, axis); });
}

// A lone run stands for every replicate of the other side.
Words replicates_of(const Sample& sample, const Entry& own, const Entry& other, const Item& item) {
  if (!is_lone(own, item)) return sample.replicates;
  Words all;
  for (const Sample& partner : other.samples) all = all + partner.replicates;
  return all;
}

// The entry at those coordinates, or else the only one that differs just on axes which either side's job lacks.
const Entry* find_baseline(const Summary& summary, const std::map<Coordinates, const Entry*>& entry_at,
                           const Entry& own, const Coordinates& at) {
  if (entry_at.contains(at)) return entry_at.at(at);
  const auto lacks = [](const Entry& entry, const std::string& axis) {
    return has(entry.samples.front().cell->absent_axes, axis);
  };
  const auto fits = [&](const Entry& entry) {
    return std::ranges::all_of(at, [&](const auto& wanted) {
      const auto& [axis, value] = wanted;
      return entry.at.at(axis) == value || (own.at.at(axis) == value && (lacks(entry, axis) || lacks(own, axis)));
    });
  };
  return std::ranges::count_if(summary.entries, fits) == 1 ? &*std::ranges::find_if(summary.entries, fits) : nullptr;
}

// A run that several replicates share is paired with the partner of each.
Pairing pair_up(const Entry& entry, const Entry& baseline, const Item& item) {
  std::map<std::string, const Sample*> partners;
  for (const Sample& sample : baseline.samples) {
    for (const std::string& replicate : replicates_of(sample, baseline, entry, item)) {
      if (sample.is_counted) partners[replicate] = &sample;
    }
  }
  Pairing pairing;
  std::set<const Sample*> left;
  std::set<const Sample*> right;
  for (const Sample& sample : entry.samples) {
    std::set<const Sample*> met;
    for (const std::string& replicate : replicates_of(sample, entry, baseline, item)) {
      if (!sample.is_counted || !partners.contains(replicate) || !met.insert(partners.at(replicate)).second) continue;
      const Sample& partner = *partners.at(replicate);
      pairing.differences.push_back(sample.measured.value - partner.measured.value);
      pairing.is_same =
          pairing.is_same && sample.cell->run->is_same_as(*partner.cell->run) && pairing.differences.back() == 0;
      left.insert(&sample);
      if (sample.draws.empty() || partner.draws.empty()) continue;
      std::ranges::transform(sample.draws, partner.draws, pairing.draws.emplace_back(sample.draws).begin(),
                             std::minus());
    }
    right.merge(met);
  }
  // A mean counts a shared run once, however many partners it has, and so must a difference.
  if (const std::size_t pairs = pairing.differences.size(); pairs > left.size() || pairs > right.size()) {
    const double shift = mean_of(left) - mean_of(right) - statistics_of(pairing.differences).mean;
    for (double& difference : pairing.differences) difference += shift;
  }
  return pairing;
}

constexpr std::size_t most_places_named = 3;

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
  Words varying;
  std::ranges::copy_if(summary.dimensions, std::back_inserter(varying),
                       [&](auto& name) { return summary.varies(name); });
  Words alone;
  Words unpaired;
  for (Entry& entry : summary.entries) {
    Coordinates at = *baseline;
    at.insert(entry.at.begin(), entry.at.end());
    const Entry* other = find_baseline(summary, entry_at, entry, at);
    if (other != &entry) entry.baseline = other;
    const Pairing pairing = other != nullptr ? pair_up(entry, *other, item) : Pairing();
    if (other != nullptr && is_lone(entry, item) != is_lone(*other, item))
      add_once(summary.notes,
               std::format("A job with no {0} has its one run set against every {0}, as a fixed reference.",
                           join(item.over)));
    if (pairing.differences.empty() && entry.statistics.count > 0) {
      (other != nullptr ? unpaired : alone).push_back(describe(entry.at, varying));
    }
    const Words measured{"dataset", "slice", "metric", "epoch", "step"};
    const bool measures_alike = describe(entry.at, measured) == describe(at, measured);
    if (pairing.differences.empty() || (pairing.is_same && measures_alike)) continue;
    entry.difference = {statistics_of(pairing.differences)};
    if (pairing.draws.size() == pairing.differences.size())
      apply_bootstrap(entry.difference->paired, pairing.draws, std::min(entry.units, other->units));
    std::string test = describe(entry.at, measured);
    for (const Entry* side : {&std::as_const(entry), other}) {
      for (const Sample& sample : side->samples) test += " " + sample.cell->run->id;
    }
    test_of_entry[&entry] = add_once(tests, test);
    if (p_values.size() < tests.size()) p_values.push_back(entry.difference->paired.p);
  }
  if (item.kind == "errors") unpaired.clear();  // Its lists take all runs of either side.
  const std::string name = describe(*baseline, summary.dimensions);
  if (!alone.empty())
    summary.notes.push_back(std::format("No difference for {}: no cell has the baseline {} with those other values.",
                                        join_some(alone, most_places_named), name));
  if (!unpaired.empty())
    summary.notes.push_back(std::format("No difference for {}: the baseline {} has no counted run of the same {}.",
                                        join_some(unpaired, most_places_named), name, join(item.over)));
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
