// The correlation of a measure, such as word overlap, with confidence, by epoch: over all rows and by class.
#pragma once

#include <string>
#include <vector>

#include "analysis/dynamics/conditions.hpp"
#include "analysis/dynamics/correlation.hpp"
#include "analysis/scores/statistics.hpp"

namespace sweepmap::analysis {

struct TrendPoint {
  SetInRole set;
  std::string measure;
  std::string rows;  // "all", or a class.
  int epoch = 0;
  Statistics correlation;  // Over the runs in which it is defined.
  double row_count = 0;    // This and the bands are means over the runs.
  Band permuted, subsets;
};

struct Trends {
  std::vector<TrendPoint> points;
  Words notes;
};

Trends find_trends(Sweep& sweep, const Condition& condition, const Item& item);

std::string trends_csv(const Trends& trends, const Item& item);

}  // namespace sweepmap::analysis
