#pragma once

#include <vector>

#include "job/job.hpp"

namespace sweepmap {

constexpr std::size_t most_cells = 100'000;

// One point of the grid.
struct Cell {
  Json axes;  // {"seed": 1, ...}
  Settings settings;
};

// The product of the job's axes; the last varies fastest.
std::vector<Cell> expand_grid(const Job& job);

}  // namespace sweepmap
