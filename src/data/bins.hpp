// How a feature that is a number is cut into groups or slices.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "common/words.hpp"

namespace sweepmap {

// A value for each row, from few.
struct Categories {
  Words values;
  std::vector<std::int32_t> of_row;  // Negative for none.
};

// With neither, each number is a value of its own.
struct Bins {
  std::vector<double> edges;  // Each opens a bin. The double next to an edge closes a bin of that number alone.
  int count = 0;              // Or so many bins of about equal size, whose edges are yet to be found.

  auto operator<=>(const Bins&) const = default;
};
using BinsByFeature = std::map<std::string, Bins>;

// As a job writes them: a list of edges, or a count.
void to_json(Json& json, const Bins& bins);
void from_json(const Json& json, Bins& bins);

// A number so common that two of the edges would fall on it, as 0 often is, gets a bin of its own.
std::vector<double> equal_edges(std::vector<double> numbers, int count);
// NaN is in no bin.
Categories in_bins(const std::vector<double>& numbers, const std::vector<double>& edges);

}  // namespace sweepmap
