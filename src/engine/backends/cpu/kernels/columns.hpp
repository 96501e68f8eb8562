#pragma once

#include <algorithm>

#include "engine/backends/cpu/kernels/vector.hpp"
#include "engine/matrix.hpp"
#include "engine/runtime.hpp"

namespace sweepmap::engine {

// For sums over rows: calls body(first, count) on one band of columns for each thread. A column is summed in row
// order by one thread, so the sum does not depend on how many there are.
template <typename Body>
void for_each_band(Matrix x, const Body& body) {
  const std::int64_t lines = (x.columns + lanes - 1) / lanes;
  const std::int64_t width = (lines + thread_count() - 1) / thread_count() * lanes;
  parallel_for((x.columns + width - 1) / width, x.rows * width,
               [&](std::int64_t band) { body(band * width, std::min(width, x.columns - band * width)); });
}

}  // namespace sweepmap::engine
