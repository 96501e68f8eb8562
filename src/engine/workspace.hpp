#pragma once

#include <vector>

#include "engine/matrix.hpp"
#include "engine/runtime.hpp"

namespace sweepmap::engine {

// Hands out matrices and takes them all back at once. Once it has seen the largest batch it allocates no more.
class Workspace {
 public:
  // Uninitialised, and always aligned alike, so that no result depends on where a matrix lies.
  Matrix take(std::int64_t rows, std::int64_t columns);
  Matrix take_like(Matrix other) { return take(other.rows, other.columns); }
  Workspace& reset();

 private:
  Floats block_;
  std::int64_t capacity_ = 0;
  std::int64_t taken_ = 0;
  std::vector<Floats> overflow_;  // What did not fit in the block, until the next reset makes a larger one.
};

}  // namespace sweepmap::engine
