// The Multi-Bootstrap (Sellam et al. 2022): seeds and rows are both drawn with replacement, and every run has the same
// rows.
#pragma once

#include "analysis/scores/statistics.hpp"
#include "common/random.hpp"
#include "metrics/metrics.hpp"

namespace sweepmap::analysis {

// A statistic in each draw of the rows. NaN where a draw has none of those that it is of.
using Draws = std::vector<double>;

// How often each unit, a row or a cluster of rows, is in each draw. It takes a byte for each of the two.
class RowDraws {
 public:
  // Units count from 0, and a row without one has -1.
  RowDraws(std::vector<std::int32_t> unit_of_row, std::size_t draws, RandomKey key);

  // Of those among `rows` that count.
  [[nodiscard]] Draws of(const Metric& metric, const RowTerms& terms, const Rows& rows) const;
  [[nodiscard]] std::size_t units_in(const Rows& rows) const;

 private:
  std::vector<std::int32_t> unit_of_row_;
  std::size_t units_, draws_;
  std::vector<std::uint8_t> times_;  // [block of draws, unit, draw]
};

// Gives `statistics`, which are of the seeds' values, the bootstrap's errors, interval and p. `units` is how many rows
// or clusters the values are of.
void apply_bootstrap(Statistics& statistics, const std::vector<Draws>& of_seeds, std::size_t units);

}  // namespace sweepmap::analysis
