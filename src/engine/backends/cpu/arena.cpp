#include "engine/backends/cpu/arena.hpp"

#include <algorithm>

namespace sweepmap::engine {

// The first gap that fits, so that the pages in use stay few.
Buffer Arena::take(std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t cache_line = 16;
  const std::int64_t size = (std::max<std::int64_t>(rows * columns, 1) + cache_line - 1) / cache_line * cache_line;
  for (std::size_t index = 0;; ++index) {
    if (index == blocks_.size()) {
      // Doubling keeps the blocks few. What is spare is only address space until a larger batch writes to it.
      const std::int64_t capacity = 2 * std::max(size, blocks_.empty() ? cache_line : blocks_.back().capacity);
      blocks_.push_back({allocate(capacity), capacity, {{0, capacity}}});
    }
    Block& block = blocks_[index];
    const auto gap =
        std::ranges::find_if(block.gaps, [&](const auto& ends) { return ends.first + size <= ends.second; });
    if (gap == block.gaps.end()) continue;
    const auto [start, end] = *gap;
    block.gaps.erase(gap);
    if (start + size < end) block.gaps.emplace(start + size, end);
    float* numbers = block.floats.get() + start;
    return {{numbers, rows, columns},
            {numbers, [&block, start, size](void*) { block.give_back(start, start + size); }}};
  }
}

void Arena::Block::give_back(std::int64_t start, std::int64_t end) {
  if (const auto above = gaps.extract(end)) end = above.mapped();
  const auto next = gaps.upper_bound(start);
  if (next != gaps.begin() && std::prev(next)->second == start) {
    std::prev(next)->second = end;
  } else {
    gaps.emplace(start, end);
  }
}

}  // namespace sweepmap::engine
