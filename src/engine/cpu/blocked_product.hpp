// A large matrix product on one thread, by Goto's scheme: a tile of the result stays in registers, a strip of `a` in
// the first-level cache and a block of `b` in the second, each copied into the order in which it is read.
// A number of the result is summed in one order, wherever its tile lies and however wide the vectors are. That order
// follows from `block_depth`: changing it means raising the engine revision.
#pragma once

#include <algorithm>

#include "engine/cpu/vector.hpp"
#include "engine/cpu/widths.hpp"
#include "engine/ops.hpp"

namespace sweepmap::engine {

struct BlockedProduct {
  static constexpr std::int64_t block_depth = 256;
  static constexpr std::int64_t block_rows = 1536;
  static constexpr std::int64_t block_columns = 192;
  // Rows of a strip lie a cache line more than their length apart, so that they fall in different cache sets.
  static constexpr std::int64_t strip_stride = block_depth + lanes;
  static constexpr std::int64_t scratch_size = block_rows * strip_stride + block_depth * block_columns;

  Factor a;
  Factor b;
  Matrix out;
  Write write;
  float* scratch;

  template <std::int64_t Width>
  [[gnu::always_inline]] void run() const {
    if (a.is_transposed) {
      Tiles<Width, true>::multiply(*this);
    } else {
      Tiles<Width, false>::multiply(*this);
    }
  }

 private:
  struct Strip {
    const float* numbers;
    Matrix next;  // Where the next strip will come from, to be fetched a little with each tile.
  };

  template <std::int64_t Width, bool TransposedA>
  struct Tiles {
    // Two vectors for each row of a tile, and three registers left for the factors.
    static constexpr std::int64_t height = Width == 16 ? 12 : 6;
    static constexpr std::int64_t strip_size = height * strip_stride;
    // A strip keeps the order that `a` has, so that copying it needs no transposition.
    static constexpr std::int64_t row_step = TransposedA ? 1 : strip_stride;
    static constexpr std::int64_t depth_step = TransposedA ? height : 1;
    static constexpr std::int64_t columns = 2 * Width;
    static_assert(block_rows % height == 0 && block_columns % columns == 0);

    [[gnu::always_inline]] static void multiply(const BlockedProduct& p) {
      float* const panels = p.scratch;
      float* const strips = panels + block_depth * block_columns;
      const std::int64_t blocks = (p.a.columns() + block_depth - 1) / block_depth;
      for (std::int64_t row = 0; row < p.out.rows; row += block_rows) {
        const Matrix band = p.out.row_range(row, std::min(block_rows, p.out.rows - row));
        for (std::int64_t block = 0; block < blocks; ++block) {
          const std::int64_t k = p.a.columns() * block / blocks;
          const std::int64_t depth = p.a.columns() * (block + 1) / blocks - k;
          const Factor left = p.a.row_range(row, band.rows).column_range(k, depth);
          if constexpr (TransposedA) copy_groups<height>(left.matrix, strips, strip_size);
          for (std::int64_t column = 0; column < band.columns; column += block_columns) {
            const Matrix part = band.column_range(column, std::min(block_columns, band.columns - column));
            copy_panels(p.b.row_range(k, depth).column_range(column, part.columns), panels);
            const bool add = block > 0 || p.write == Write::add;
            for (std::int64_t top = 0; top < part.rows; top += height) {
              const Strip strip = take_strip(left, top, strips);
              multiply_strip(strip, panels, depth, part.row_range(top, std::min(height, part.rows - top)), add);
            }
          }
        }
      }
    }

    // The strips of a transposed factor were all copied at the start. Any other is copied when its turn comes.
    [[gnu::always_inline]] static Strip take_strip(Factor from, std::int64_t top, float* strips) {
      const std::int64_t rows = std::min(height, from.rows() - top);
      const std::int64_t next_rows = std::min(height, from.rows() - top - rows);
      if constexpr (TransposedA) {
        float* strip = strips + top * strip_stride;
        return {strip, {strip + strip_size, next_rows > 0 ? height : 0, from.columns()}};
      } else {
        for (std::int64_t r = 0; r < rows; ++r) {
          std::copy_n(from.matrix.row(top + r), from.columns(), strips + r * strip_stride);
        }
        std::fill(strips + rows * strip_stride, strips + strip_size, 0.0F);
        return {strips, from.matrix.row_range(next_rows > 0 ? top + rows : top, next_rows)};
      }
    }

    [[gnu::always_inline]] static void copy_panels(Factor from, float* panels) {
      const Matrix& x = from.matrix;
      if (!from.is_transposed) return copy_groups<columns>(x, panels, columns * x.rows);
      for (std::int64_t first = 0; first < x.rows; first += columns, panels += columns * x.columns) {
        const std::int64_t count = std::min(columns, x.rows - first);
        if (count < columns) std::fill_n(panels, columns * x.columns, 0.0F);
        for (std::int64_t i = 0; i < count; ++i) {
          const float* row = x.row(first + i);
#pragma GCC unroll 4
          for (std::int64_t k = 0; k < x.columns; ++k) panels[k * columns + i] = row[k];
        }
      }
    }

    // Makes each `Size` columns of x a dense matrix, the last filled up with zeros.
    template <std::int64_t Size>
    [[gnu::always_inline]] static void copy_groups(Matrix x, float* groups, std::int64_t group_stride) {
      constexpr std::int64_t rows_at_once = 8;  // Few enough for the processor to fetch each ahead.
      for (std::int64_t top = 0; top < x.rows; top += rows_at_once) {
        const std::int64_t bottom = std::min(top + rows_at_once, x.rows);
        for (std::int64_t first = 0; first < x.columns; first += Size) {
          float* group = groups + first / Size * group_stride;
          for (std::int64_t k = top; k < bottom; ++k) {
            if (first + Size <= x.columns) {
              std::memcpy(group + k * Size, x.row(k) + first, Size * sizeof(float));
            } else {
              std::fill_n(group + k * Size, Size, 0.0F);
              std::copy_n(x.row(k) + first, x.columns - first, group + k * Size);
            }
          }
        }
      }
    }

    [[gnu::always_inline]] static void multiply_strip(Strip strip, const float* panels, std::int64_t depth, Matrix out,
                                                      bool add) {
      const std::int64_t tiles = (out.columns + columns - 1) / columns;
      const std::int64_t share = (depth + tiles * lanes - 1) / (tiles * lanes) * lanes;
      for (std::int64_t tile = 0; tile < tiles; ++tile) {
        prefetch(strip.next.column_range(tile * share, std::min(share, depth - tile * share)));
        const Matrix part = out.column_range(tile * columns, std::min(columns, out.columns - tile * columns));
        const bool whole = part.rows == height && part.columns == columns;
        float spare[height * columns];
        const Matrix target = whole ? part : Matrix{spare, height, columns};
        multiply_tile(strip.numbers, panels + tile * columns * depth, depth, target, add && whole);
        for (std::int64_t r = 0; !whole && r < part.rows; ++r) {
          for (std::int64_t c = 0; c < part.columns; ++c) {
            part.row(r)[c] = add ? part.row(r)[c] + target.row(r)[c] : target.row(r)[c];
          }
        }
      }
    }

    [[gnu::always_inline]] static void multiply_tile(const float* strip, const float* panel, std::int64_t depth,
                                                     Matrix out, bool add) {
      Vector<Width> sums[height][2] = {};
      Vector<Width> left;
      Vector<Width> right;
#pragma GCC unroll 12
      for (std::int64_t r = 0; r < height; ++r) {
        __builtin_prefetch(out.row(r));
        __builtin_prefetch(out.row(r) + columns - 1);
      }
#pragma GCC unroll 4
      for (std::int64_t k = 0; k < depth; ++k, strip += depth_step, panel += columns) {
        left.load(panel);
        right.load(panel + Width);
#pragma GCC unroll 12
        for (std::int64_t r = 0; r < height; ++r) {
          sums[r][0].add_multiple(strip[r * row_step], left);
          sums[r][1].add_multiple(strip[r * row_step], right);
        }
      }
#pragma GCC unroll 12
      for (std::int64_t r = 0; r < height; ++r) {
        if (add) {
          left.load(out.row(r));
          right.load(out.row(r) + Width);
          sums[r][0].numbers += left.numbers;
          sums[r][1].numbers += right.numbers;
        }
        sums[r][0].store(out.row(r));
        sums[r][1].store(out.row(r) + Width);
      }
    }
  };
};

}  // namespace sweepmap::engine
