// The hash behind our dropout masks. It defines stored results: changing it means raising the engine revision.
#pragma once

#include <cstdint>

namespace sweepmap::engine {

// The masks of one token's vector, or of one attention head in one sequence.
struct DropoutMask {
  std::uint64_t key = 0;
  std::uint32_t threshold = 0;
  float scale = 1;

  // 0, or 1 / (1 - rate). All in 32 bits, so that a loop over `index` vectorises. The key's second half goes in after
  // a round of mixing; otherwise every mask would be a window on one sequence.
  [[nodiscard, gnu::always_inline]] float operator()(std::uint32_t index) const {
    if (threshold == 0) return 1;
    std::uint32_t x = index * 0x9E3779B9U + static_cast<std::uint32_t>(key);
    x = (x ^ (x >> 16)) * 0x85EBCA6BU + static_cast<std::uint32_t>(key >> 32);
    x = (x ^ (x >> 13)) * 0xC2B2AE35U;
    return (x ^ (x >> 16)) < threshold ? 0 : scale;
  }
};

// Still without its key.
inline DropoutMask mask_at_rate(double rate) {
  return {0, static_cast<std::uint32_t>(rate * 0x1p32), static_cast<float>(1 / (1 - rate))};
}

}  // namespace sweepmap::engine
