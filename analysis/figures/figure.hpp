// Figures are Vega-Lite specs. Users' text is only ever a value or a title in them, never a field or an expression.
#pragma once

#include <string>

#include "analysis/dynamics/map_sample.hpp"
#include "analysis/dynamics/trends.hpp"
#include "analysis/scores/summary.hpp"

namespace sweepmap::analysis {

struct Figure {
  std::string name, title;
  std::string spec;       // For print. Empty if there is nothing to show.
  std::string page_spec;  // For index.html.
  Words notes;
  Words remarks;    // On single points, too many for a caption.
  std::string csv;  // Its numbers, unless the caller writes them.
};

// A curve or bars.
Figure summary_figure(const Summary& summary, const Item& item);
// Of a summary of calibration errors, which has some value.
Figure reliability_figure(const Summary& summary, Scores& scores, const Item& item);
Figure scatter_figure(Sweep& sweep, Scores& scores, const Item& item);
Figure map_figure(Sweep& sweep, const Condition& condition, const DataMap& map, const Item& item);
// Some correlation must be defined.
Figure trend_figure(const Condition& condition, const Trends& trends, const Item& item);

}  // namespace sweepmap::analysis
