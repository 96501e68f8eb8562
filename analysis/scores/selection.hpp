// Which epoch stands for a run, and whether the run had learnt anything by then.
#pragma once

#include <optional>
#include <string>

#include "analysis/scores/scores.hpp"

namespace sweepmap::analysis {

struct Choice {
  std::optional<int> epoch;  // Nothing if the run has no epoch, or none has the value that the rule asks for.
  std::string reason;        // "the epoch with the best accuracy on rte_dev"
  std::string gap;           // Why some epochs could not compete.
};

// The earliest of equals wins. A run with no dev set is taken at its last epoch.
Choice choose_epoch(Sweep& sweep, Scores& scores, const Cell& cell, const Item& item);

// "NaN or no logits for rte_dev at epochs 2, 3" if an epoch lacks rows that another has; else empty.
std::string gap_in(Scores& scores, const Cell& cell, const SetInRole& set);

// Its classes are likely to be named the wrong way round.
bool is_far_below_chance(const PartScores& scores);

// "predicts one class on rte_dev" and the like; empty for a sound run. Chance is judged on the dev set, else on the
// training set, because a sound model may well be at chance on a challenge set.
std::string sign_of_collapse(Scores& scores, const Cell& cell, int epoch, const SetInRole& shown);

}  // namespace sweepmap::analysis
