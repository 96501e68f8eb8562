// Memory for a step's matrices. It is kept from step to step, so once the arena has seen the largest batch it asks the
// system for no more.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "engine/matrix.hpp"
#include "engine/runtime.hpp"

namespace sweepmap::engine {

// A matrix without gaps, whose memory goes back to the arena with the last copy.
struct Buffer : Matrix {
  std::shared_ptr<void> lease;

  [[nodiscard]] bool is_only_copy() const { return lease.use_count() == 1; }
};

// For one thread. It must outlive its buffers.
class Arena {
 public:
  // Uninitialised, and always aligned alike, so that no result depends on where a matrix lies.
  Buffer take(std::int64_t rows, std::int64_t columns);
  Buffer take_like(Matrix other) { return take(other.rows, other.columns); }

 private:
  struct Block {
    Floats floats;
    std::int64_t capacity;
    std::map<std::int64_t, std::int64_t> gaps;  // From start to end. No two touch.

    void give_back(std::int64_t start, std::int64_t end);
  };

  std::deque<Block> blocks_;
};

}  // namespace sweepmap::engine
