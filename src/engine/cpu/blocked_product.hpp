// A large matrix product on one thread, by Goto's scheme: a tile of the result stays in registers, a strip of `a` in
// the first-level cache and a block of `b` in the second, each copied into the order in which it is read.
// A number of the result is summed in one order, wherever its tile lies and however wide the vectors are.
#pragma once

#include <algorithm>

#include "engine/cpu/widths.hpp"
#include "engine/ops.hpp"

namespace sweepmap::engine {

struct BlockedProduct {
  static constexpr std::int64_t block_depth = 384;
  static constexpr std::int64_t block_rows = 1536;
  static constexpr std::int64_t block_columns = 192;
  // Rows of a strip lie a cache line more than their length apart, so that they fall in different cache sets.
  static constexpr std::int64_t strip_stride = block_depth + 16;
  static constexpr std::int64_t scratch_size = block_rows * strip_stride + block_depth * block_columns;

  Factor a;
  Factor b;
  Matrix out;
  Write write;
  float* scratch;

  template <std::int64_t Width>
  [[gnu::always_inline]] void run() const {
    // Two vectors for each row of a tile, and three registers left for the factors.
    constexpr std::int64_t height = Width == 16 ? 12 : 6;
    if (a.is_transposed) {
      Tiles<Width, height, 1, height>::multiply(*this);
    } else {
      Tiles<Width, height, strip_stride, 1>::multiply(*this);
    }
  }

 private:
  // A strip keeps the order that `a` has, so that copying it needs no transposition: (row, k) is at
  // row x RowStep + k x DepthStep.
  template <std::int64_t Width, std::int64_t Height, std::int64_t RowStep, std::int64_t DepthStep>
  struct Tiles {
    static constexpr std::int64_t columns = 2 * Width;
    static_assert(block_rows % Height == 0 && block_columns % columns == 0);

    [[gnu::always_inline]] static void multiply(const BlockedProduct& p) {
      float* const panels = p.scratch;
      float* const strips = panels + block_depth * block_columns;
      const std::int64_t blocks = (p.a.columns() + block_depth - 1) / block_depth;
      for (std::int64_t row = 0; row < p.out.rows; row += block_rows) {
        const Matrix band = p.out.row_range(row, std::min(block_rows, p.out.rows - row));
        for (std::int64_t block = 0; block < blocks; ++block) {
          const std::int64_t k = p.a.columns() * block / blocks;
          const std::int64_t depth = p.a.columns() * (block + 1) / blocks - k;
          copy_strips(p.a.row_range(row, band.rows).column_range(k, depth), strips);
          for (std::int64_t column = 0; column < band.columns; column += block_columns) {
            const Matrix part = band.column_range(column, std::min(block_columns, band.columns - column));
            copy_panels(p.b.row_range(k, depth).column_range(column, part.columns), panels);
            multiply_block(strips, panels, depth, part, block > 0 || p.write == Write::add);
          }
        }
      }
    }

    [[gnu::always_inline]] static void copy_strips(Factor from, float* strips) {
      if constexpr (DepthStep == 1) {
        for (std::int64_t row = 0; row < from.rows(); ++row) {
          std::copy_n(from.matrix.row(row), from.columns(), strips + row * strip_stride);
        }
        const std::int64_t missing = (Height - from.rows() % Height) % Height;
        std::fill_n(strips + from.rows() * strip_stride, missing * strip_stride, 0.0F);
      } else {
        copy_groups<Height>(from.matrix, strips, Height * strip_stride);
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

    [[gnu::always_inline]] static void multiply_block(const float* strips, const float* panels, std::int64_t depth,
                                                      Matrix out, bool add) {
      for (std::int64_t row = 0; row < out.rows; row += Height) {
        for (std::int64_t column = 0; column < out.columns; column += columns) {
          const Matrix part{out.row(row) + column, std::min(Height, out.rows - row),
                            std::min(columns, out.columns - column), out.stride};
          const bool whole = part.rows == Height && part.columns == columns;
          float spare[Height * columns];
          const Matrix target = whole ? part : Matrix{spare, Height, columns};
          multiply_tile(strips + row * strip_stride, panels + column * depth, depth, target, add && whole);
          for (std::int64_t r = 0; !whole && r < part.rows; ++r) {
            for (std::int64_t c = 0; c < part.columns; ++c) {
              part.row(r)[c] = add ? part.row(r)[c] + target.row(r)[c] : target.row(r)[c];
            }
          }
        }
      }
    }

    [[gnu::always_inline]] static void multiply_tile(const float* strip, const float* panel, std::int64_t depth,
                                                     Matrix out, bool add) {
      Vector<Width> sums[Height][2] = {};
      Vector<Width> left;
      Vector<Width> right;
#pragma GCC unroll 12
      for (std::int64_t r = 0; r < Height; ++r) {
        __builtin_prefetch(out.row(r));
        __builtin_prefetch(out.row(r) + columns - 1);
      }
#pragma GCC unroll 4
      for (std::int64_t k = 0; k < depth; ++k, strip += DepthStep, panel += columns) {
        left.load(panel);
        right.load(panel + Width);
#pragma GCC unroll 12
        for (std::int64_t r = 0; r < Height; ++r) {
          sums[r][0].add_multiple(strip[r * RowStep], left);
          sums[r][1].add_multiple(strip[r * RowStep], right);
        }
      }
#pragma GCC unroll 12
      for (std::int64_t r = 0; r < Height; ++r) {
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
