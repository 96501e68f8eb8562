#include "engine/backends/cpu/kernels/workspace.hpp"

#include <algorithm>
#include <utility>

namespace sweepmap::engine {

Matrix Workspace::take(std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t cache_line = 16;
  const std::int64_t size = (rows * columns + cache_line - 1) / cache_line * cache_line;
  auto block = std::ranges::find_if(blocks_, [&](const Block& b) { return b.taken + size <= b.capacity; });
  if (block == blocks_.end()) {
    // Doubling keeps the blocks few. What is spare is only address space until a larger batch writes to it.
    const std::int64_t capacity = 2 * std::max(size, blocks_.empty() ? cache_line : blocks_.back().capacity);
    block = blocks_.insert(block, {allocate(capacity), capacity});
  }
  return {block->floats.get() + std::exchange(block->taken, block->taken + size), rows, columns};
}

Workspace& Workspace::reset() {
  for (Block& block : blocks_) block.taken = 0;
  return *this;
}

}  // namespace sweepmap::engine
