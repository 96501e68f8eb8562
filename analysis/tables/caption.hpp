// The words that tables and figures put around a summary's numbers.
#pragma once

#include <string>
#include <vector>

#include "analysis/scores/summary.hpp"
#include "analysis/tables/table.hpp"

namespace sweepmap::analysis {

// "Accuracy (%) on hans_eval, model bert-base: mean (population std) over 5 runs, at ...". `unplaced` have one value.
std::string caption_of(const Summary& summary, const Item& item, const Words& unplaced, const std::string& spread);

// "Accuracy (%)"
std::string metric_heading(const std::string& metric, const Item& item);

// One heading, or for a crossed slice several.
Words headings_of(const Summary& summary, const Item& item, const std::string& dimension, const std::string& value);

// "mean (population std)"
std::string spread_text(const Item& item);

// Marks the means that have a caveat. Those with the same faults share a footnote.
void add_footnotes(Table& table, const Summary& summary);

// How many rows the entries were scored on: "277", or "5616 to 6000".
std::string rows_text(const std::vector<const Entry*>& entries);

}  // namespace sweepmap::analysis
