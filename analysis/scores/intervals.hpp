// A summary's intervals over seeds and rows, and the words that say what an interval covers.
#pragma once

#include "analysis/scores/summary.hpp"

namespace sweepmap::analysis {

// For an item with `interval: bootstrap`: gives each counted sample its draws, and each entry its interval.
void bootstrap_entries(Summary& summary, Sweep& sweep, Scores& scores, const Item& item);

// "95% intervals are Student's: they cover the choice of seed, and not of rows."
std::string what_intervals_cover(const Summary& summary, const Item& item);

}  // namespace sweepmap::analysis
