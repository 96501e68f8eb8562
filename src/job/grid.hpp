#pragma once

#include <vector>

#include "job/job.hpp"

namespace sweepmap {

constexpr std::size_t most_cells = 100'000;

// The stages that a run builds on, by the key of the setting that names each. They index Cell::stages.
using StageLinks = std::map<std::string, std::size_t>;

// The settings of a stage, or of a candidate of `tune`, for one cell.
struct Variant {
  Json axes;  // Of a stage, those that it inherits. Of a candidate, its values; null where the cell has its own.
  Settings settings;
  std::string stage;
  StageLinks links;
};

// One point of the grid.
struct Cell {
  Json axes;          // {"seed": 1, ...}
  Settings settings;  // With `tune`, this and the next are the first candidate's.
  StageLinks links;
  std::vector<Variant> stages;  // Each comes after those that it builds on.
  std::vector<Variant> candidates;
  std::size_t first_seed = 0;  // The index of the cell that differs from this one only by having the first seed.

  // Its own, and those of its stages and candidates.
  [[nodiscard]] std::vector<const Settings*> all_settings() const;
};

// The product of the job's axes; the last varies fastest.
std::vector<Cell> expand_grid(const Job& job);

}  // namespace sweepmap
