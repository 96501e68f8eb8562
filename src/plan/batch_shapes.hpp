// The largest batches that a run is likely to meet, from a sample of its rows' lengths.
#pragma once

#include <compare>
#include <cstdint>
#include <set>
#include <vector>

namespace sweepmap {

// Of a dataset, in tokens.
struct RowLengths {
  std::vector<int> sample;  // In rising order, and never empty.
  int longest = 0;          // It need not be in the sample.
  double mean = 0;
  std::int64_t rows = 0;
};

// Rows that are computed at once.
struct BatchShape {
  std::int64_t rows = 0;
  std::int64_t longest = 0;
  std::int64_t tokens = rows * longest;

  auto operator<=>(const BatchShape&) const = default;
};

// Of so many batches of rows drawn at random. The chance that one has more tokens is a few in a hundred.
BatchShape largest_random_batch(const RowLengths& lengths, std::int64_t rows, std::int64_t batches);
// Rows are scored in the order of their lengths. The batch with most rows, for each length of its longest.
std::set<BatchShape> scoring_batches(const RowLengths& lengths);

}  // namespace sweepmap
