// Correlation within groups of rows, and what chance would give.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "common/random.hpp"

namespace sweepmap::analysis {

struct Groups {
  std::vector<std::int32_t> of_row;  // Negative for a row that is left out.
  std::size_t count = 1;

  bool operator==(const Groups&) const = default;
};

// Sorts once, and then ranks within any groups in linear time.
class Ranking {
 public:
  explicit Ranking(const std::vector<double>& values);

  // Equal values share the mean of their ranks. No row of a group may be NaN.
  [[nodiscard]] std::vector<double> within(const Groups& groups) const;

 private:
  struct Ranked {
    double value;
    std::int32_t row;
  };
  std::size_t rows_;
  std::vector<Ranked> sorted_;
};

// For each group; NaN where either side is constant.
std::vector<double> pearson(const std::vector<double>& x, const std::vector<double>& y, const Groups& groups);

// The middle 95% of the draws.
struct Band {
  double low = NAN, high = NAN;
};

struct Control {
  bool by_rank = true;
  int draws = 0;
  RandomKey key;
};

// A draw takes at most this many rows, and its spread is scaled to the true number.
constexpr std::size_t most_drawn_rows = 500;

// The correlation over `rows` when x is shuffled among them.
Band permutation_band(const std::vector<double>& x, const std::vector<double>& y, std::vector<std::int32_t> rows,
                      const Control& control);

// The correlation over random subsets of `rows`, of which all together have the correlation `whole`.
Band subset_band(const std::vector<double>& x, const std::vector<double>& y, std::vector<std::int32_t> rows,
                 std::size_t subset_size, double whole, const Control& control);

}  // namespace sweepmap::analysis
