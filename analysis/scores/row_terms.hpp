// A metric as a function of what each row adds to it, so that it can be taken of any rows, each any number of times.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace sweepmap::analysis {

struct RowTerms {
  std::size_t bins = 1;
  std::vector<std::int32_t> bin;  // Of each row. Negative if it does not count.
  std::vector<double> value;      // Of each row; empty if counts are enough.
  // From how many rows each bin has, and the sum of their values.
  std::function<double(std::span<const double> counts, std::span<const double> sums)> statistic;
};

}  // namespace sweepmap::analysis
