#include "analysis/tables/caption.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

constexpr std::size_t most_groups_named = 4;

std::string epochs_text(const Summary& summary) {
  std::set<std::int64_t> epochs;
  std::set<std::int64_t> steps;
  bool is_by_step = false;
  for (const Entry& entry : summary.entries) {
    for (const Sample& sample : entry.samples) {
      if (!sample.is_counted || !sample.moment) continue;
      const Run& run = *sample.cell->run;
      is_by_step = is_by_step || run.moments.size() > run.epochs.size();
      epochs.insert(sample.moment->epoch);
      if (run.steps.contains(*sample.moment)) steps.insert(run.steps.at(*sample.moment));
    }
  }
  const std::set<std::int64_t>& shown = is_by_step ? steps : epochs;
  if (summary.epoch_reasons.empty() || shown.empty()) return "";
  return std::format(" That is {} {}{}.", is_by_step ? "step" : "epoch", range_text(*shown.begin(), *shown.rbegin()),
                     shown.size() > 1 ? ", by run" : "");
}

std::string groups_text(const Summary& summary) {
  const Words worst = summary.worst_groups();
  if (worst.empty()) return "";
  const std::string names = worst.size() > most_groups_named ? "varies" : "is " + join(worst, " or ");
  return std::format(" Groups are by {}, and the worst {}.", summary.grouping, names);
}

}  // namespace

std::string metric_heading(const std::string& metric, const Item& item) {
  static const std::map<std::string, std::string> headings{{"accuracy", "Accuracy (%)"},
                                                           {"loss", "Loss"},
                                                           {"f1", "F1 (%)"},
                                                           {"macro_f1", "Macro F1 (%)"},
                                                           {"worst_group_accuracy", "Worst-group accuracy (%)"}};
  return item.names.contains(metric) ? item.names.at(metric) : headings.at(metric);
}

std::string caption_of(const Summary& summary, const Item& item, const Words& unplaced, const std::string& spread) {
  const Coordinates& at = summary.entries.front().at;
  std::string text = summary.varies("metric") ? "Scores" : metric_heading(at.at("metric"), item);
  if (has(unplaced, "dataset")) text += " on " + item.shown(at.at("dataset"));
  for (const std::string& dimension : unplaced) {
    if (dimension == "dataset" || dimension == "metric" || (dimension == "slice" && at.at("slice") == "all")) continue;
    text += std::format(", {} {}", item.shown(dimension), item.shown(at.at(dimension)));
  }
  const auto runs = [](const Entry& entry) { return entry.samples.size(); };
  const auto [least, most] = std::ranges::minmax_element(summary.entries, {}, runs);
  text += runs(*most) == 1 ? ": one run each"
                           : std::format(": {} over {} runs", spread, range_text(runs(*least), runs(*most)));
  if (runs(*most) > 1 && item.over != Words{"seed"}) text += " of any " + join(item.over, " and ");
  if (!summary.epoch_reasons.empty()) text += ", at " + join(summary.epoch_reasons, ", or ");
  return text + "." + epochs_text(summary) + groups_text(summary);
}

Words headings_of(const Summary& summary, const Item& item, const std::string& dimension, const std::string& value) {
  if (dimension == "metric") return {metric_heading(value, item)};
  Words headings =
      dimension == "slice" && !item.names.contains(value) ? summary.headings_of_slice.at(value) : Words{value};
  for (std::string& heading : headings) heading = item.shown(heading);
  return headings;
}

std::string rows_text(const std::vector<const Entry*>& entries) {
  std::vector<std::int32_t> counts;
  for (const Entry* entry : entries) {
    if (entry->statistics.count > 0) counts.insert(counts.end(), {entry->least_rows, entry->most_rows});
  }
  return counts.empty() ? "-" : range_text(std::ranges::min(counts), std::ranges::max(counts));
}

}  // namespace sweepmap::analysis
