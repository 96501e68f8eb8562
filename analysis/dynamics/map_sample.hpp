// What a declared map holds of one dataset: all rows at the declared epochs, and a sample to draw at every epoch.
#pragma once

#include <map>
#include <vector>

#include "analysis/dynamics/conditions.hpp"
#include "analysis/dynamics/data_map.hpp"

namespace sweepmap::analysis {

struct MappedSet {
  SetInRole set;
  std::map<int, std::vector<MapPoint>> whole, drawn;  // By epoch.
};

struct DataMap {
  std::vector<MappedSet> sets;
  Words notes;
};

DataMap make_data_map(Sweep& sweep, const Condition& condition, const Item& item);

}  // namespace sweepmap::analysis
