// Kernels are plain loops that the compiler vectorises, once for each generation of processor.
#pragma once

#include <bit>
#include <cstdint>

#include "engine/matrix.hpp"

// The loader picks the best copy that the processor can run, so one binary serves a cluster of mixed nodes.
// What such a function calls in its loops must be inlined into it.
#if defined(__x86_64__)
#define SWEEPMAP_VECTORIZED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define SWEEPMAP_VECTORIZED
#endif

namespace sweepmap::engine {

// Floats in a cache line, and in the widest vector.
inline constexpr std::int64_t lanes = 16;

// Asks for x to be brought into the second-level cache, without waiting for it.
[[gnu::always_inline]] inline void prefetch(Matrix x) {
  for (std::int64_t row = 0; row < x.rows; ++row) {
    for (std::int64_t column = 0; column < x.columns; column += lanes) __builtin_prefetch(x.row(row) + column, 0, 2);
  }
}

// eˣ for x <= 0, to a float's precision. Gives 0 below e⁻⁶⁰, before products of it turn subnormal and slow.
[[gnu::always_inline]] inline float exp_of_negative(float x) {
  // x = n ln 2 + r. Adding 1.5 x 2²³ rounds to a whole number, and leaves that number in the low bits.
  constexpr float rounder = 12582912.0F;
  const float shifted = x * 1.44269504F + rounder;
  const float n = shifted - rounder;
  const float r = (x - n * 0.693359375F) + n * 2.12194440e-4F;
  const float tail = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)));
  const float exp_r = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * tail)));
  const auto two_to_n = std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127) << 23);
  return x < -60 ? 0 : exp_r * two_to_n;
}

}  // namespace sweepmap::engine
