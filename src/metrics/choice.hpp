// The one rule that chooses among epochs, steps, the candidates of `tune` and those of `best_of`.
#pragma once

#include "metrics/metrics.hpp"

namespace sweepmap {

struct Standing {
  double value = NAN;     // Of the metric that chooses.
  double accuracy = NAN;  // On the same rows.
};

// The best value; of equals the best accuracy, and then the first. NaN never wins.
std::optional<std::size_t> best_checkpoint(const std::vector<Standing>& standings, const Metric& metric);

}  // namespace sweepmap
