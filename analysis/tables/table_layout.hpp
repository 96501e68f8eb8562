// Lays a summary out in rows and columns.
#pragma once

#include "analysis/scores/summary.hpp"
#include "analysis/tables/table.hpp"

namespace sweepmap::analysis {

// A dimension that the item gives no place gets one, so nothing but `over` is ever averaged.
Table lay_out_table(const Summary& summary, const Item& item);

}  // namespace sweepmap::analysis
