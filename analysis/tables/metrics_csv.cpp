#include "analysis/tables/metrics_csv.hpp"

#include <algorithm>
#include <format>

#include "analysis/scores/selection.hpp"
#include "analysis/tables/escape.hpp"
#include "job/axis.hpp"

namespace sweepmap::analysis {
namespace {

void add_lines(std::string& text, const std::string& start, const std::string& end, const Slices& slices, RowPart part,
               const PartScores& scores) {
  for (std::size_t slice = 0; slice < slices.all().size(); ++slice) {
    const std::string name = csv_field(slice_name(part, slices.all()[slice].terms));
    for (const Metric& metric : all_metrics()) {
      if (metric.basis != Metric::Basis::counts || (slice > 0 && metric.name == "worst_group_accuracy")) continue;
      const Measured measured = scores.measure(slice, metric.name);
      if (std::isnan(measured.value)) continue;
      text += std::format("{},{},{},{},{}{}\n", start, name, metric.name, measured.value, measured.rows, end);
    }
  }
}

}  // namespace

void write_metrics_csv(const fs::path& path, Sweep& sweep, Scores& scores, const Item& defaults) {
  PendingFile file(path);
  const bool has_steps = std::ranges::any_of(
      sweep.runs(), [](const auto& run) { return run.second.moments.size() > run.second.epochs.size(); });
  file.append(csv_line(sweep.axes() + metrics_columns() +
                       (has_steps ? Words{sweep.counts_steps() ? "step" : "training_step"} : Words())));
  for (const Cell& cell : sweep.cells()) {
    std::string key;
    for (const std::string& axis : sweep.axes()) key += csv_field(cell.axes.at(axis)) + ",";
    key += csv_field(cell.run->id);
    const Moment selected = cell.run->is_done() ? choose_epoch(sweep, scores, cell, defaults).moment.value_or(-1) : -1;
    std::string text;
    for (const Moment moment : cell.run->moments) {
      std::string end = has_steps ? "," : "";
      if (has_steps && cell.run->steps.contains(moment)) end += std::to_string(cell.run->steps.at(moment));
      for (const auto& [dataset, moments] : cell.run->moments_of_set) {
        const std::string start =
            std::format("{},{},{:d},{}", key, moment.epoch, moment == selected, csv_field(dataset));
        for (const RowPart part : {RowPart::all, RowPart::held_out, RowPart::removed}) {
          const PartScores* found = scores.of(cell, dataset).find(moment, part);
          if (found == nullptr || (part == RowPart::removed && !scores.wants_removed_rows())) continue;
          add_lines(text, start, end, scores.slices(dataset), part, *found);
        }
      }
    }
    file.append(text);
  }
  file.commit();
}

}  // namespace sweepmap::analysis
