// Gives each thread a run of consecutive tasks, and lets one that is done help the others with theirs. Cores that are
// shared with other programs differ in speed from moment to moment, so equal shares alone leave the faster one waiting.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "engine/runtime.hpp"

namespace sweepmap::engine {

// Calls body(task) for every task below `count`, where each thread has its own body from make_body().
template <typename MakeBody>
void share_out(std::int64_t count, std::int64_t threads, const MakeBody& make_body) {
  struct alignas(64) Share {
    std::atomic<std::int64_t> taken = 0;
  };
  std::vector<Share> shares(threads);
  run_in_parallel(threads, 1, [&](std::int64_t thread, std::int64_t) {
    auto body = make_body();
    for (std::int64_t turn = 0; turn < threads; ++turn) {
      const std::int64_t owner = (thread + turn) % threads;
      const std::int64_t first = count * owner / threads;
      const std::int64_t size = count * (owner + 1) / threads - first;
      std::atomic<std::int64_t>& taken = shares[owner].taken;
      if (taken >= size) continue;
      for (std::int64_t task = taken++; task < size; task = taken++) body(first + task);
    }
  });
}

}  // namespace sweepmap::engine
