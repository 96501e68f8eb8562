#pragma once

#include <algorithm>
#include <cstdint>
#include <typeinfo>

#include "engine/backends/gpu/cuda/gpu.hpp"
#include "engine/backends/gpu/kernels/team.hpp"
#include "engine/runtime.hpp"

namespace sweepmap::engine {

// Calls the kernel for each of so many teams, each of which has work for so many lanes. A GPU does it in its queue.
template <typename Kernel>
void launch(Device device, std::int64_t teams, std::int64_t lanes, const Kernel& kernel) {
  constexpr std::int64_t most_lanes = 256;
  if (device == Device::cpu) {
    parallel_for(teams, lanes, [&](std::int64_t team) { kernel(Team{.index = team}); });
  } else {
    const std::int64_t warps = (std::min(lanes, most_lanes) + warp_lanes - 1) / warp_lanes;
    launch_on_gpu(typeid(Kernel), &kernel, teams, warps * warp_lanes);
  }
}

}  // namespace sweepmap::engine
