// What lets one kernel's source serve both devices: it is written for a team of lanes that share a piece of work.
// On a GPU a team is a block of threads, and on the CPU it has one lane.
// NVRTC compiles the kernels at run time, with no more of the standard library than cuda/compile.cpp gives it.
#pragma once

#include <cstdint>

namespace sweepmap::engine {

constexpr int warp_lanes = 32;

#ifdef __CUDACC_RTC__
struct Team {
  std::int64_t index = blockIdx.x;
  int lane = threadIdx.x;
  int lanes = blockDim.x;  // Whole warps.

  // Every lane must call it. The order of the additions is fixed.
  template <typename T>
  T sum(T value) const {
    __shared__ T of_warp[warp_lanes];
    for (int distance = warp_lanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
    __syncthreads();
    if (lane % warp_lanes == 0) of_warp[lane / warp_lanes] = value;
    __syncthreads();
    T total = 0;
    for (int warp = 0; warp < lanes / warp_lanes; ++warp) total += of_warp[warp];
    return total;
  }
};
#else
struct Team {
  std::int64_t index = 0;
  int lane = 0;
  int lanes = 1;

  template <typename T>
  [[nodiscard]] T sum(T value) const {
    return value;
  }
};
#endif

}  // namespace sweepmap::engine
