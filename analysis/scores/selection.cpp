#include "analysis/scores/selection.hpp"

#include <algorithm>
#include <format>

#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

// On a small set two standard errors would reach a good score.
constexpr double widest_chance_margin = 0.1;
constexpr double far_below_chance = 0.15;

// From the run's first epoch to its last.
std::vector<int> epochs_that_lack_rows(Scores& scores, const Cell& cell, const SetInRole& set) {
  const SetScores& by_epoch = scores.of(cell, set.name);
  if (by_epoch.moments.empty()) return {};
  const RowPart part = scores.part_of(cell, set, {});
  const auto rows_at = [&](int epoch) {
    const PartScores* found = by_epoch.find(epoch, part);
    return found == nullptr ? 0 : found->slices.front().rows;
  };
  const std::vector<int>& stored = cell.run->epochs;
  const int most = rows_at(std::ranges::max(stored, {}, rows_at));
  std::vector<int> epochs;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (i > 0 && stored[i - 1] + 1 < stored[i])
      epochs.push_back(stored[i - 1] + 1);  // The first of a gap stands for it.
    if (rows_at(stored[i]) < most) epochs.push_back(stored[i]);
  }
  return epochs;
}

}  // namespace

std::string gap_in(Scores& scores, const Cell& cell, const SetInRole& set) {
  Words epochs;
  for (const int epoch : epochs_that_lack_rows(scores, cell, set)) epochs.push_back(std::to_string(epoch));
  if (epochs.empty()) return "";
  return std::format("NaN or no logits for {} at epoch{} {}", set.name, epochs.size() > 1 ? "s" : "", join(epochs));
}

bool is_far_below_chance(const PartScores& scores) {
  return scores.lead_over_chance < -std::max(far_below_chance, 3 * scores.chance_error);
}

Standing standing_of(Scores& scores, const Scoring& scoring, RowPart part, std::size_t slice, const Measure& measure) {
  return {scores.measure(scoring, part, slice, measure).value,
          scores.measure(scoring, part, slice, {&metric_named("accuracy")}).value};
}

Choice choose_epoch(Sweep& sweep, Scores& scores, const Cell& cell, const Item& item) {
  const EpochRule& rule = item.select;
  const Measure measure = rule.is_the_runs_own ? scores.measure_of(cell) : scores.measure_of(rule.metric, item);
  if (cell.run->epochs.empty()) return {};
  // By role only: an evaluation set may be called dev, as GLUE's files are.
  const std::vector<SetInRole> sets =
      rule.dataset == "dev" ? sets_in_role(cell, "dev") : sweep.sets_of(cell, {rule.dataset});
  if (rule.is_last || (sets.empty() && rule.dataset == "dev")) return {cell.run->epochs.back(), "the last epoch"};
  if (sets.empty()) return {};

  const auto named = std::ranges::find(sets, rule.dataset, &SetInRole::name);
  const SetInRole& set = named == sets.end() ? sets.front() : *named;
  const SetScores& by_epoch = scores.of(cell, set.name);
  if (by_epoch.moments.empty() || scores.slices(set.name).of(rule.slice).empty()) return {};
  const std::size_t slice = scores.slices(set.name).of(rule.slice).front();
  const RowPart part = scores.part_of(cell, set, rule.slice);

  Choice choice{.gap = gap_in(scores, cell, set), .set = set};
  // A score on fewer rows is not comparable with the others.
  const std::vector<int> partial = epochs_that_lack_rows(scores, cell, set);
  std::vector<Standing> standings;
  for (const Moment moment : cell.run->moments) {
    const PartScores* found = by_epoch.find(moment, part);
    const bool is_partial = moment.is_within_epoch() ? found == nullptr || found->slices.front().unrecorded > 0
                                                     : std::ranges::binary_search(partial, moment.epoch);
    standings.push_back(is_partial ? Standing() : standing_of(scores, {&cell, set.name, moment}, part, slice, measure));
  }
  const std::optional<std::size_t> place = best_checkpoint(standings, *measure.metric);
  if (!place) return choice;
  choice.moment = cell.run->moments[*place];
  const Measured best = scores.measure({&cell, set.name, *choice.moment}, part, slice, measure);
  const std::string rows = slice_name(part, scores.slices(set.name).all()[slice].terms);
  const LabelSet& labels = sweep.examples(set.name).labels();
  const int positive = measure.metric->has(Metric::of_one_class) ? label_of_interest(labels, measure.positive) : -1;
  choice.reason = std::format(
      "the {} with the best {} on {}", cell.run->moments.size() > cell.run->epochs.size() ? "step" : "epoch",
      measure.metric->name + (positive < 0 ? "" : " of " + labels.names[positive]), item.shown(set.name));
  if (measure.metric->has(Metric::needs_groups))
    choice.reason += ", over groups by " + terms_text(scores.groups(measure));
  if (rows != "all") choice.reason += std::format(" ({}, n = {})", rows, best.rows);
  if (set.name != cell.dev && has(cell.eval, set.name)) {
    choice.reason += ", an EVALUATION set, whose scores are therefore optimistic";
  }
  return choice;
}

std::string sign_of_mistake(Scores& scores, const Cell& cell, Moment moment, const SetInRole& set) {
  const PartScores* whole = scores.of(cell, set.name).find(moment, scores.part_of(cell, set, {}));
  if (whole == nullptr) return "";
  if (whole->predicts_one_class) return "predicts one class on " + set.name;
  return is_far_below_chance(*whole) ? std::format("is far below chance on {} (are its labels swapped?)", set.name)
                                     : "";
}

std::string sign_of_collapse(Scores& scores, const Cell& cell, Moment moment) {
  const SetInRole home{cell.dev.empty() ? cell.train : cell.dev, true};
  const PartScores* whole = scores.of(cell, home.name).find(moment, scores.part_of(cell, home, {}));
  if (std::string sign = sign_of_mistake(scores, cell, moment, home); whole == nullptr || !sign.empty()) return sign;
  const bool guesses = whole->lead_over_chance <= std::min(2 * whole->chance_error, widest_chance_margin);
  return guesses ? "is at chance on " + home.name : "";
}

}  // namespace sweepmap::analysis
