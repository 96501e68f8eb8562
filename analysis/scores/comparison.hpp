// Sets entries beside their baseline and beside published values.
#pragma once

#include "analysis/scores/summary.hpp"

namespace sweepmap::analysis {

// Differences are paired by seed, and their p-values corrected by Holm's method over the whole summary.
void compare_with_baseline(Summary& summary, const Item& item);

void attach_published(Summary& summary, const Item& item);

}  // namespace sweepmap::analysis
