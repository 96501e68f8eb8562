// The loss that a run saw as it trained.
#pragma once

#include "analysis/results/sweep.hpp"

namespace sweepmap::analysis {

// How many steps a point of a curve stands for, so that the longest of those runs has at most 500: 1, 2, 5, 10 and so
// on.
std::int64_t steps_in_a_point(const std::vector<const Cell*>& cells);

// The mean over each stretch of that many steps, by its last step. Empty if the run stored no curve.
std::map<std::int64_t, double> loss_by_step(const Run& run, std::int64_t stretch);

}  // namespace sweepmap::analysis
