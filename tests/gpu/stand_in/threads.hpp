// A block's threads as fibers of one host thread. Each runs up to its next barrier, and then the next has its turn.
#pragma once

#include <functional>

namespace sweepmap::stand_in {

constexpr unsigned most_threads = 1024;

struct Place {
  int x = 0;
};

inline Place blockIdx, blockDim, threadIdx;  // NOLINT(readability-identifier-naming)
inline unsigned barriers_passed = 0;

// Blocks and threads go from the last to the first, as a card promises no order.
// Throws if some threads end while others wait.
void run_blocks(unsigned blocks, unsigned threads, const std::function<void()>& kernel);
void wait_for_block();

}  // namespace sweepmap::stand_in
