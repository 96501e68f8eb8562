#include <algorithm>
#include <format>

#include "analysis/scores/selection.hpp"
#include "analysis/scores/statistics.hpp"
#include "analysis/scores/summary_steps.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

struct Candidate {
  std::vector<const Cell*> cells;
  std::vector<double> values;  // Of those that have finished.
};

// The item's rule, or the default where that looks at another set.
EpochRule rule_on_dev(const Item& item) {
  return item.select.dataset == "dev" ? item.select : EpochRule{.is_the_runs_own = true};
}

}  // namespace

std::vector<const Cell*> best_cells(Sweep& sweep, Scores& scores, const Item& item, Words& notes) {
  std::vector<const Cell*> cells = sweep.cells_of(item);
  if (item.best_of.empty()) return cells;
  Words others = sweep.axes();
  std::erase_if(others, [&](const std::string& axis) { return has(item.best_of + item.over, axis); });
  Item on_dev = item;
  on_dev.select = rule_on_dev(item);

  Words contests;
  std::vector<Words> names;
  std::vector<std::vector<Candidate>> candidates;
  for (const Cell* cell : cells) {
    const std::size_t contest = add_once(contests, describe(cell->axes, others));
    names.resize(contests.size());
    candidates.resize(contests.size());
    const std::size_t place = add_once(names[contest], describe(cell->axes, item.best_of));
    candidates[contest].resize(names[contest].size());
    Candidate& candidate = candidates[contest][place];
    candidate.cells.push_back(cell);
    const double value = cell->run->is_done() ? choose_epoch(sweep, scores, *cell, on_dev).value : NAN;
    if (!std::isnan(value)) candidate.values.push_back(value);
  }

  const Metric& metric = metric_named(on_dev.select.metric);
  std::vector<const Cell*> kept;
  Words chosen;
  for (std::size_t contest = 0; contest < contests.size(); ++contest) {
    const std::string where = contests[contest].empty() ? "" : " for " + contests[contest];
    std::vector<double> means;
    for (const Candidate& candidate : candidates[contest]) {
      if (candidate.values.size() < candidate.cells.size())
        add_once(notes, "best_of chose without the runs that are unfinished, failed or have no dev score.");
      means.push_back(statistics_of(candidate.values).mean);
    }
    const std::optional<std::size_t> place = best_checkpoint(means, metric);
    const Candidate* best = place ? &candidates[contest][*place] : nullptr;
    if (best == nullptr) {
      notes.push_back(std::format("best_of could choose nothing{}, as no finished run has a dev score.", where));
      continue;
    }
    chosen.push_back(describe(best->cells.front()->axes, item.best_of) + where);
    kept.insert(kept.end(), best->cells.begin(), best->cells.end());
  }
  if (!chosen.empty())
    notes.push_back(
        std::format("Chosen by the best mean on dev, whose scores are therefore optimistic: {}.", join(chosen, "; ")));
  return kept;
}

}  // namespace sweepmap::analysis
