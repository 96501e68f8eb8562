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
};

// Sorts once, and then ranks within any groups in linear time. Equal values share the mean of their ranks.
// No row of a group may be NaN.
class Ranking {
 public:
  Ranking() = default;
  explicit Ranking(const std::vector<double>& values) { assign(values); }
  // In the memory of the values before, as fresh pages would cost as much as the sort.
  void assign(const std::vector<double>& values);

  [[nodiscard]] std::vector<double> within(const Groups& groups) const;
  // Spearman's correlation with something else that has been ranked within the same groups.
  [[nodiscard]] std::vector<double> spearman(const std::vector<double>& other_ranks, const Groups& groups) const;

 private:
  struct Keyed {
    std::uint32_t key;
    std::int32_t row;
  };

  void sort_by_key();
  // `touched` is what the visits index by row, which is fetched ahead.
  template <typename Visit>
  void visit_ranks(const Groups& groups, const std::vector<double>& touched, const Visit& visit) const;

  std::size_t rows_ = 0;
  std::vector<Keyed> sorted_, spare_;  // Once sorted, neighbours have equal keys only if they tie.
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
