// Lays a summary out in rows and columns.
#pragma once

#include "analysis/summary.hpp"
#include "analysis/table.hpp"

namespace sweepmap::analysis {

// A dimension that the item gives no place gets one, so nothing but `over` is ever averaged.
Table lay_out_table(const Summary& summary, const Item& item);

// Every statistic of every entry, unrounded, a line each. Shares are fractions, as in metrics.csv.
std::string summary_csv(const Summary& summary, const Item& item);

// "Accuracy (%) on hans_eval, model=bert-base: mean (population std) over 5 runs, at ...". `unplaced` have one value.
std::string caption_of(const Summary& summary, const Item& item, const Words& unplaced, const std::string& spread);

// "Accuracy (%)"
std::string metric_heading(const std::string& metric, const Item& item);

}  // namespace sweepmap::analysis
