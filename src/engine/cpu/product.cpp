// Not a library's SGEMM: MKL's kernels depend on the processor's maker, oneDNN's falls back to plain loops on some
// processors, and the results of both may change with the thread count.
#include <algorithm>

#include "engine/cpu/blocked_product.hpp"
#include "engine/cpu/vector.hpp"
#include "engine/ops.hpp"

namespace sweepmap::engine {
namespace {

// The result is cut into one part for each thread.
struct Grid {
  std::int64_t rows;
  std::int64_t columns;
};

// A thread copies its rows of one factor and its columns of the other, so the squarest parts cost least.
Grid choose_grid(Matrix out, std::int64_t threads) {
  const auto copies = [&](Grid grid) { return out.rows * grid.columns + out.columns * grid.rows; };
  Grid best{threads, 1};
  for (std::int64_t columns = 2; columns <= threads; ++columns) {
    const Grid grid{threads / columns, columns};
    if (threads % columns == 0 && copies(grid) < copies(best)) best = grid;
  }
  return best;
}

// Where part `index` of `parts` begins: at a multiple of `unit`, so that only the last has a ragged tile.
std::int64_t boundary(std::int64_t size, std::int64_t unit, std::int64_t index, std::int64_t parts) {
  return std::min(size, (size + unit - 1) / unit * index / parts * unit);
}

}  // namespace

void multiply(Factor a, Factor b, Matrix out, Write write) {
  constexpr std::int64_t worth_a_thread = 1 << 19;
  const std::int64_t work = out.rows * out.columns * a.columns();
  const Grid grid = choose_grid(out, std::clamp<std::int64_t>(work / worth_a_thread, 1, thread_count()));
  parallel_for(grid.rows * grid.columns, work, [&](std::int64_t part) {
    thread_local const Floats scratch = allocate(BlockedProduct::scratch_size);
    const auto row_at = [&](std::int64_t index) { return boundary(out.rows, 12, index, grid.rows); };
    const auto column_at = [&](std::int64_t index) { return boundary(out.columns, 2 * lanes, index, grid.columns); };
    const std::int64_t row = row_at(part / grid.columns);
    const std::int64_t rows = row_at(part / grid.columns + 1) - row;
    const std::int64_t column = column_at(part % grid.columns);
    const std::int64_t columns = column_at(part % grid.columns + 1) - column;
    run_with_widest_vectors(BlockedProduct{a.row_range(row, rows), b.column_range(column, columns),
                                           out.row_range(row, rows).column_range(column, columns), write,
                                           scratch.get()});
  });
}

std::string vector_instructions() {
  if (widest_vector() == 16) return "AVX512";
  return widest_vector() == 8 ? "AVX2" : "128-bit vectors";
}

}  // namespace sweepmap::engine
