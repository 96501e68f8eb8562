// The buckets of a key's distance from its query, as MPNet takes them from T5. Half are for keys after the query. In
// each half, the nearest eight distances have a bucket each, and the rest grow by √2.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace sweepmap {

constexpr int relative_buckets = 32;
constexpr std::array<int, relative_buckets / 2 - 1> bucket_starts{1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91};

// Of the key's position minus the query's.
constexpr int relative_bucket(std::int64_t offset) {
  const auto started = std::ranges::upper_bound(bucket_starts, offset < 0 ? -offset : offset) - bucket_starts.begin();
  return static_cast<int>(started) + (offset > 0 ? relative_buckets / 2 : 0);
}

}  // namespace sweepmap
