// Which epoch, or with eval_every which step, stands for a run, and whether the run had learnt anything by then.
#pragma once

#include <optional>
#include <string>

#include "analysis/scores/scores.hpp"
#include "metrics/choice.hpp"

namespace sweepmap::analysis {

struct Choice {
  std::optional<Moment> moment;  // Nothing if the run has no epoch, or none has the value that the rule asks for.
  std::string reason;            // "the epoch with the best accuracy on rte_dev"
  std::string gap;               // Why some epochs could not compete.
  std::optional<SetInRole> set;  // That chose it.
};

// A run with no dev set is taken at its last epoch.
Choice choose_epoch(Sweep& sweep, Scores& scores, const Cell& cell, const Item& item);

// Of that slice of a set, by which best_checkpoint chooses.
Standing standing_of(Scores& scores, const Scoring& scoring, RowPart part, std::size_t slice, const Measure& measure);

// "NaN or no logits for rte_dev at epochs 2, 3" if an epoch lacks rows that another has; else empty.
std::string gap_in(Scores& scores, const Cell& cell, const SetInRole& set);

// Its classes are likely to be named the wrong way round.
bool is_far_below_chance(const PartScores& scores);

// "predicts one class on hans_eval", "is far below chance on ...", or empty. On a challenge set, either may be true.
std::string sign_of_mistake(Scores& scores, const Cell& cell, Moment moment, const SetInRole& set);

// One of those, or "is at chance on rte_dev"; empty for a sound run. It is judged on the dev set, else on the
// training set, because a sound model may do anything on a challenge set.
std::string sign_of_collapse(Scores& scores, const Cell& cell, Moment moment);

}  // namespace sweepmap::analysis
