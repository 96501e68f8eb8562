// What a program that runs on the stand-in can ask it.
#pragma once

#include <cstdint>

namespace sweepmap::stand_in {

struct Tally {
  std::int64_t kernels = 0;    // A copy, and a call of cuBLAS, count as one each.
  double pointwise_bytes = 0;  // Read and written outside matmuls, fused attention and AdamW.
  double fp32_operations = 0;  // Of matmuls.

  void operator+=(const Tally& other) {
    kernels += other.kernels;
    pointwise_bytes += other.pointwise_bytes;
    fp32_operations += other.fp32_operations;
  }
};

// Of all that has run so far. Null on a real GPU.
[[gnu::weak]] Tally& tally();

}  // namespace sweepmap::stand_in
