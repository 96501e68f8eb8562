#include "engine/workspace.hpp"

namespace sweepmap::engine {

Matrix Workspace::take(std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t cache_line = 16;
  const std::int64_t start = taken_;
  taken_ += (rows * columns + cache_line - 1) / cache_line * cache_line;
  if (taken_ <= capacity_) return {block_.get() + start, rows, columns};
  return {overflow_.emplace_back(allocate(rows * columns)).get(), rows, columns};
}

Workspace& Workspace::reset() {
  if (taken_ > capacity_) {
    overflow_.clear();
    block_.reset();
    capacity_ = 0;
    // The spare half is only address space until a larger batch writes to it.
    block_ = allocate(2 * taken_);
    capacity_ = 2 * taken_;
  }
  taken_ = 0;
  return *this;
}

}  // namespace sweepmap::engine
