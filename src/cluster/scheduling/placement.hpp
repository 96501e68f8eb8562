// Shares each host's GPUs and cores among the slots on it, from what its ranks can see. That covers every way of
// asking Slurm for them: ranks that see the same GPUs share those, and a rank that sees its own keeps them.
#pragma once

#include <string>
#include <vector>

namespace sweepmap {

struct Resources {
  std::string host;
  std::vector<int> cores;         // That the rank may run on.
  int core_limit = 0;             // How many of them it was granted, if that is said elsewhere; else 0.
  std::vector<std::string> gpus;  // As CUDA_VISIBLE_DEVICES names them.
  // The device files that it may open. Where a site confines each rank to its own, all of them call theirs 0, 1, ...
  std::vector<std::string> cards;
};

Resources own_resources();

// Runs one trainer at a time.
struct Slot {
  int rank = 0;
  std::string host;
  std::string gpu;  // Empty if there is none.
  int threads = 1;
};

// With 0 for `slots_per_rank`, as many as leave no GPU idle. With 0 for `threads`, the slot's share of the cores.
std::vector<Slot> place_slots(const std::vector<Resources>& ranks, int slots_per_rank, int threads);

}  // namespace sweepmap
