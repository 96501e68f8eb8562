// Whether a number is dropped is a hash of where it stands: seed, step, site, row of the step, token and column.
// So masks are never stored, and do not depend on packing, threads or how a step is cut into batches.
// These functions define stored results: changing one means raising the engine revision.
#pragma once

#include <cstdint>
#include <span>

#include "common/random.hpp"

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

[[gnu::always_inline]] inline std::uint32_t attention_index(std::int64_t query, std::int64_t key) {
  return (static_cast<std::uint32_t>(key) << 16) + static_cast<std::uint32_t>(query);
}

// One place in the network where dropout is applied, during one batch.
class Dropout {
 public:
  Dropout(RandomKey key, double rate, std::int64_t first_row)
      : key_(key),
        first_row_(first_row),
        threshold_(static_cast<std::uint32_t>(rate * 0x1p32)),
        scale_(static_cast<float>(1 / (1 - rate))) {}

  [[nodiscard]] bool active() const { return threshold_ != 0; }

  // `part` is the token's position in the sequence, or the attention head.
  [[nodiscard]] DropoutMask mask(std::int64_t sequence, std::int64_t part) const {
    if (!active()) return {};
    return {key_.with(first_row_ + sequence).bits(part), threshold_, scale_};
  }

 private:
  RandomKey key_;
  std::int64_t first_row_;
  std::uint32_t threshold_;
  float scale_;
};

struct TokenPlace {
  std::int32_t sequence;
  std::int32_t position;
};

// Dropout on a matrix whose rows are these tokens.
struct RowDropout {
  Dropout dropout;
  std::span<const TokenPlace> places;

  [[nodiscard]] DropoutMask mask(std::int64_t row) const {
    return dropout.mask(places[row].sequence, places[row].position);
  }
};

}  // namespace sweepmap::engine
