#pragma once

#include "analysis/scores/summary.hpp"

namespace sweepmap::analysis {

// Every statistic of every entry, unrounded, a line each. Shares are fractions, as in metrics.csv.
std::string summary_csv(const Summary& summary, const Item& item);

}  // namespace sweepmap::analysis
