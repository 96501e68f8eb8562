#include <algorithm>
#include <format>

#include "analysis/scores/selection.hpp"
#include "analysis/tables/data_files.hpp"
#include "analysis/tables/escape.hpp"
#include "common/strings.hpp"
#include "job/axis.hpp"

namespace sweepmap::analysis {
namespace {

std::string lines_of(const std::string& start, const std::string& end, Scores& scores, const Scoring& scoring,
                     RowPart part) {
  const std::vector<Slice>& slices = scores.slices(scoring.dataset).all();
  std::string text;
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    const std::string name = csv_field(slice_name(part, slices[slice].terms));
    for (const Metric& metric : all_metrics()) {
      if (!metric.has(Metric::in_metrics_csv) || (slice > 0 && metric.has(Metric::needs_groups))) continue;
      const Measured measured = scores.measure(scoring, part, slice, {&metric});
      if (std::isnan(measured.value)) continue;
      text += std::format("{},{},{},{},{}{}\n", start, name, metric.name, measured.value, measured.rows, end);
    }
  }
  return text;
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
          text += lines_of(start, end, scores, {&cell, dataset, moment}, part);
        }
      }
    }
    file.append(text);
  }
  file.commit();
}

std::string summary_csv(const Summary& summary, const Item& item) {
  std::string text = csv_line(summary.dimensions);
  text.back() = ',';
  text +=
      "mean,std,runs,min,max,low,high,n,difference,difference_low,difference_high,pairs,p,p_holm,published,remark,"
      "worst_group,se,se_seeds,se_rows,difference_se,best_of\n";
  for (const Entry& entry : summary.entries) {
    Words fields;
    for (const std::string& dimension : summary.dimensions) fields.push_back(entry.at.at(dimension));
    const Statistics& all = entry.statistics;
    const Difference difference = entry.difference.value_or(Difference());
    const Statistics& paired = difference.paired;
    const double unit = in_shown_unit(1, entry.at.at("metric"));
    for (const double value :
         {all.mean, deviation_of(all, item), static_cast<double>(all.count), all.least, all.most, all.low, all.high}) {
      fields.push_back(csv_number(value));
    }
    fields.push_back(std::to_string(entry.least_rows));
    for (const double value :
         {paired.mean, paired.low, paired.high, entry.difference ? static_cast<double>(paired.count) : NAN, paired.p,
          difference.corrected_p}) {
      fields.push_back(csv_number(value));
    }
    fields.push_back(entry.published == nullptr ? "" : std::format("{:.12g}", entry.published->value / unit));
    fields.push_back(entry.caveat.text());
    fields.push_back(join(entry.worst_groups(), " or "));
    for (const double value : {all.error, all.error_of_seeds, all.error_of_rows, paired.error})
      fields.push_back(csv_number(value));
    fields.push_back(describe(entry.samples.front().cell->axes, item.best_of));
    text += csv_line(fields);
  }
  return text;
}

}  // namespace sweepmap::analysis
