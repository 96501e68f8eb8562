// What an output folder holds that none of its jobs uses, as each was last run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/layout.hpp"

namespace sweepmap {

struct Leftover {
  enum class Kind { run, checkpoints, dataset, cache };

  Kind kind;
  fs::path path;
  std::uintmax_t bytes = 0;
};

// Throws InputError if it cannot tell what a job uses.
std::vector<Leftover> find_leftovers(const OutputFolder& out);

// Only what sweepmap wrote, and nobody has changed. Returns the files that stay.
std::vector<fs::path> remove_leftover(const Leftover& leftover);

}  // namespace sweepmap
