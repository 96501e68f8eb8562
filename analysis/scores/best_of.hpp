// `best_of`: of some axes, only the values that are the best on dev are shown.
#pragma once

#include "analysis/scores/scores.hpp"

namespace sweepmap::analysis {

// For each combination of the other axes, the cells with the best mean over their finished runs; the first of equals.
// No set but dev is looked at. `notes` say what was chosen.
std::vector<const Cell*> best_cells(Sweep& sweep, Scores& scores, const Item& item, Words& notes);

}  // namespace sweepmap::analysis
