// No run is averaged in or left out in silence.
#pragma once

#include <string>

#include "analysis/summary.hpp"

namespace sweepmap::analysis {

// Names the runs that are missing, failed, unfinished or collapsed, with n and the range. Empty if there are none.
std::string remark_on(const Entry& entry, const Item& item);

// "failed", "unfinished" and the like.
std::string state_of(const Run& run);

}  // namespace sweepmap::analysis
