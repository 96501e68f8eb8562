#include <algorithm>
#include <format>
#include <numeric>
#include <unordered_map>

#include "analysis/scores/summary_steps.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

// From 0, as they first occur among the labelled rows.
template <typename Value>
Rows number_units(const std::vector<Value>& values, const std::vector<std::int32_t>& gold) {
  std::unordered_map<Value, std::int32_t> numbers;
  Rows units(gold.size(), -1);
  for (std::size_t row = 0; row < gold.size(); ++row) {
    if (gold[row] != unlabelled) units[row] = numbers.try_emplace(values[row], numbers.size()).first->second;
  }
  return units;
}

// Numbers are not binned here: each value is a cluster, and so is each row that has none.
std::optional<Rows> clusters_of(Examples& examples, const std::string& feature) {
  if (feature == "text_a" && !examples.with_texts().text_a.empty())
    return number_units(examples.with_texts().text_a, examples.gold());
  if (const auto numbers = examples.numbers(feature)) return number_units(*numbers, examples.gold());
  const std::optional<Categories> categories = examples.categories(feature);
  return categories ? std::optional(number_units(categories->of_row, examples.gold())) : std::nullopt;
}

Rows units_of(Examples& examples, const std::string& dataset, const Item& item, Summary& summary) {
  if (!item.cluster.empty()) {
    if (std::optional<Rows> clusters = clusters_of(examples, item.cluster)) {
      summary.has_clusters = true;
      return std::move(*clusters);
    }
    add_once(summary.notes,
             std::format("{} has no {}, so its rows are drawn one by one.", item.shown(dataset), item.cluster));
  }
  Rows rows(examples.size());
  std::iota(rows.begin(), rows.end(), 0);
  return number_units(rows, examples.gold());
}

void bootstrap_entry(Entry& entry, const RowDraws& draws, Scores& scores, const Item& item) {
  const std::string& dataset = entry.at.at("dataset");
  const Measure measure = scores.measure_of(entry.at.at("metric"), item);
  std::vector<Draws> of_seeds;
  for (Sample& sample : entry.samples) {
    if (!sample.is_counted || !sample.moment) continue;
    const RowTerms terms = scores.terms({sample.cell, dataset, *sample.moment}, measure);
    const Rows rows = scores.rows_of(*sample.cell, dataset, sample.part, sample.slice);
    entry.units = of_seeds.empty() ? draws.units_in(rows) : std::min(entry.units, draws.units_in(rows));
    of_seeds.push_back(sample.draws = draws.of(*measure.metric, terms, rows));
  }
  if (of_seeds.empty()) return;
  Statistics& statistics = entry.statistics;
  apply_bootstrap(statistics, of_seeds, entry.units);
  if (statistics.low < 0) statistics.low = 0;
  if (measure.metric->range.is_percentage && statistics.high > 1) statistics.high = 1;
}

}  // namespace

void bootstrap_entries(Summary& summary, Sweep& sweep, Scores& scores, const Item& item) {
  const auto has_clusters = [&](const std::string& dataset) {
    return clusters_of(sweep.examples(dataset), item.cluster).has_value();
  };
  if (!item.cluster.empty() && std::ranges::none_of(sweep.dataset_names(), has_clusters))
    throw InputError("{}: no set has a column or feature '{}' to cluster by. Check its spelling.", item.origin,
                     item.cluster);
  for (const std::string& dataset : summary.values.contains("dataset") ? summary.values.at("dataset") : Words()) {
    std::optional<RowDraws> draws;
    for (Entry& entry : summary.entries) {
      if (entry.at.at("dataset") != dataset || entry.statistics.count == 0) continue;
      const Metric& metric = metric_named(entry.at.at("metric"));
      if (metric.has(Metric::of_whole_run)) {
        add_once(summary.notes, std::format("The intervals of {} cover the seeds alone.", metric.name));
        continue;
      }
      if (!draws)
        draws.emplace(units_of(sweep.examples(dataset), dataset, item, summary), item.draws, RandomKey(0, dataset));
      bootstrap_entry(entry, *draws, scores, item);
      if (entry.units < 2) add_once(summary.notes, "A slice of one row, or within one cluster, has no interval.");
      if (entry.statistics.low == entry.statistics.high)
        add_once(summary.notes,
                 "An interval of no width says only that all rows scored alike: the bootstrap cannot draw a kind of "
                 "row that it has not seen.");
      if (!metric.bias.empty()) {
        add_once(summary.notes,
                 std::format("On few rows, {}. Its interval is for sets of this size, and does not allow for that.",
                             metric.bias));
      }
      if (metric.has(Metric::needs_dev))
        add_once(summary.notes, "Where a metric also rests on dev, the rows of dev are taken as they are.");
    }
  }
}

std::string what_intervals_cover(const Summary& summary, const Item& item) {
  const std::string runs = item.over.empty() ? "seed" : join(item.over, " and ");
  if (item.interval != "bootstrap")
    return std::format("95% intervals are Student's: they cover the choice of {}, and not of rows.", runs);
  const std::string rows = summary.has_clusters ? "whole clusters by " + item.shown(item.cluster) : "rows";
  const auto singles =
      std::ranges::count(summary.entries, 1, [](const Entry& entry) { return entry.statistics.count; });
  const bool are_all_single =
      std::ranges::none_of(summary.entries, [](const Entry& entry) { return entry.statistics.count > 1; });
  return std::format("95% intervals cover the choice of {}: the Multi-Bootstrap, with {} draws and Student's t.{}",
                     are_all_single ? rows + " alone, as each is of one run" : runs + " and of " + rows, item.draws,
                     singles > 0 && !are_all_single ? " That of a single run covers no other " + runs + "." : "");
}

}  // namespace sweepmap::analysis
