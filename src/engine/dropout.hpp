// Whether a number is dropped is a hash of where it stands: seed, step, site, row of the step, token and column.
// So masks are never stored, and do not depend on packing, threads or how a step is cut into batches.
// These functions define stored results: changing one means raising the engine revision.
#pragma once

#include <cstdint>
#include <span>

#include "common/random.hpp"
#include "engine/dropout_mask.hpp"

namespace sweepmap::engine {

[[gnu::always_inline]] inline std::uint32_t attention_index(std::int64_t query, std::int64_t key) {
  return (static_cast<std::uint32_t>(key) << 16) + static_cast<std::uint32_t>(query);
}

// One place in the network where dropout is applied, during one batch.
class Dropout {
 public:
  Dropout(RandomKey key, double rate, std::int64_t first_row)
      : key_(key), first_row_(first_row), rate_(mask_at_rate(rate)) {}

  [[nodiscard]] bool active() const { return rate_.threshold != 0; }

  // `part` is the token's position in the sequence, or the attention head.
  [[nodiscard]] DropoutMask mask(std::int64_t sequence, std::int64_t part) const {
    if (!active()) return {};
    return {key_.with(first_row_ + sequence).bits(part), rate_.threshold, rate_.scale};
  }

  // For a row of a table, which all the sequences of a step share.
  [[nodiscard]] DropoutMask table_mask(std::int64_t row) const { return mask(-first_row_, row); }

 private:
  RandomKey key_;
  std::int64_t first_row_;
  DropoutMask rate_;
};

struct TokenPlace {
  std::int32_t sequence;
  std::int32_t position;
};

// Dropout on a matrix whose rows are these tokens or, without any, those of a table.
struct RowDropout {
  Dropout dropout;
  std::span<const TokenPlace> places;
  std::int64_t first_table_row = 0;

  [[nodiscard]] DropoutMask mask(std::int64_t row) const {
    if (places.empty()) return dropout.table_mask(first_table_row + row);
    return dropout.mask(places[row].sequence, places[row].position);
  }
};

}  // namespace sweepmap::engine
