#pragma once

#include <vector>

#include "engine/matrix.hpp"
#include "engine/runtime.hpp"

namespace sweepmap::engine {

// A kernel's scratch memory. It hands out matrices and takes them all back at once. It keeps its memory, so once it has
// seen the largest batch it allocates no more.
class Workspace {
 public:
  // Uninitialised, and always aligned alike, so that no result depends on where a matrix lies.
  Matrix take(std::int64_t rows, std::int64_t columns);
  Matrix take_like(Matrix other) { return take(other.rows, other.columns); }
  Workspace& reset();

 private:
  struct Block {
    Floats floats;
    std::int64_t capacity;
    std::int64_t taken = 0;
  };

  std::vector<Block> blocks_;
};

}  // namespace sweepmap::engine
