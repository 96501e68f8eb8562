#include "plan/tuning.hpp"

#include <algorithm>

namespace sweepmap {
namespace {

std::vector<std::size_t> distinct_candidates(const std::vector<std::size_t>& runs) {
  std::vector<std::size_t> firsts;
  std::set<std::size_t> seen;
  for (std::size_t candidate = 0; candidate < runs.size(); ++candidate) {
    if (seen.insert(runs[candidate]).second) firsts.push_back(candidate);
  }
  return firsts;
}

PlannedJob job_of_trials(const PlannedJob& job) {
  PlannedJob trials{.job = job.job, .holds_trials = true, .datasets = job.datasets, .remarks = job.remarks};
  trials.job.name += "-trials";
  trials.job.report.reset();
  return trials;
}

}  // namespace

std::optional<PlannedJob> add_tunings(Plan& plan, PlannedJob& job, const std::vector<Cell>& grid) {
  if (job.job.tune.empty()) return std::nullopt;
  PlannedJob trials = job_of_trials(job);
  std::map<std::size_t, std::vector<std::size_t>> kept;  // By the cell with the first seed.
  for (std::size_t i = 0; i < grid.size(); ++i) {
    PlannedCell& cell = job.cells[i];
    const bool is_first = grid[i].first_seed == i;
    if (is_first) kept[i] = distinct_candidates(cell.candidates);
    const std::vector<std::size_t> runs = std::exchange(cell.candidates, {});
    const std::vector<std::size_t>& candidates = kept.at(grid[i].first_seed);
    if (candidates.size() == 1) continue;
    if (cell.roles.dev.empty()) {
      throw InputError("{}: tune chooses on the dev set, and there is none. Name one with dev.",
                       job.job.tune.front().origin);
    }
    if (is_first) plan.tunings.push_back({cell.axes, cell.dev});
    cell.tuning = is_first ? plan.tunings.size() - 1 : job.cells[grid[i].first_seed].tuning;
    Tuning& tuning = plan.tunings[cell.tuning.value_or(0)];
    tuning.other_seeds.resize(candidates.size());
    const Words settings = std::exchange(cell.settings, {cell.settings.front()});
    for (const std::size_t candidate : candidates) {
      cell.settings.push_back(settings[1 + candidate]);
      const std::size_t run = runs[candidate];
      (is_first ? tuning.trials : tuning.other_seeds[cell.candidates.size()]).push_back(run);
      cell.candidates.push_back(run);
      if (!is_first) continue;
      Json axes = cell.axes;
      axes.update(tuning.values.emplace_back(grid[i].candidates[candidate].axes));
      trials.cells.emplace_back(axes, cell.roles, cell.model, run).settings = {cell.settings.back()};
    }
  }
  return trials.cells.empty() ? std::nullopt : std::optional(std::move(trials));
}

void mark_conditional_runs(Plan& plan) {
  for (PlannedRun& run : plan.runs) run.is_conditional = true;
  for (const PlannedJob& job : plan.jobs) {
    for (const PlannedCell& cell : job.cells_and_stages()) {
      if (!cell.tuning) plan.runs[cell.run].is_conditional = false;
    }
  }
}

}  // namespace sweepmap
