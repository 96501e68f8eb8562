// out = a b on this thread, for matrices that fit the first-level cache and so are not worth copying into blocks.
// A tile of the result stays in registers while the operands stream past.
#pragma once

#include "engine/backends/cpu/kernels/widths.hpp"
#include "engine/matrix.hpp"

namespace sweepmap::engine {

struct SmallGemm {
  Operand a;
  Matrix b;
  Matrix out;
  std::int64_t a_row_step = a.is_transposed ? 1 : a.matrix.stride;
  std::int64_t a_column_step = a.is_transposed ? a.matrix.stride : 1;

  // What is left over goes to narrower vectors.
  template <std::int64_t Width>
  [[gnu::always_inline]] void run(std::int64_t column = 0) const {
    for (; column + 2 * Width <= out.columns; column += 2 * Width) strip<Width, 2, 6>(0, column);
    for (; column + Width <= out.columns; column += Width) strip<Width, 1, 8>(0, column);
    if constexpr (Width > 1) run<Width / 4 == 0 ? 1 : Width / 4>(column);
  }

 private:
  template <std::int64_t Width, std::int64_t Vectors, std::int64_t Height>
  [[gnu::always_inline]] void strip(std::int64_t row, std::int64_t column) const {
    for (; row + Height <= out.rows; row += Height) tile<Width, Vectors, Height>(row, column);
    if constexpr (Height > 1) strip<Width, Vectors, (Height > 4 ? 4 : Height / 2)>(row, column);
  }

  template <std::int64_t Width, std::int64_t Vectors, std::int64_t Height>
  [[gnu::always_inline]] void tile(std::int64_t row, std::int64_t column) const {
    Vector<Width> sums[Height][Vectors] = {};
    for (std::int64_t k = 0; k < b.rows; ++k) {
      const float* left = a.matrix.data + row * a_row_step + k * a_column_step;
      Vector<Width> right[Vectors];
#pragma GCC unroll 2
      for (std::int64_t v = 0; v < Vectors; ++v) right[v].load(b.row(k) + column + v * Width);
#pragma GCC unroll 8
      for (std::int64_t r = 0; r < Height; ++r) {
#pragma GCC unroll 2
        for (std::int64_t v = 0; v < Vectors; ++v) sums[r][v].add_multiple(left[r * a_row_step], right[v]);
      }
    }
#pragma GCC unroll 8
    for (std::int64_t r = 0; r < Height; ++r) {
#pragma GCC unroll 2
      for (std::int64_t v = 0; v < Vectors; ++v) sums[r][v].store(out.row(row + r) + column + v * Width);
    }
  }
};

inline void small_gemm(Operand a, Matrix b, Matrix out) { run_with_widest_vectors(SmallGemm{a, b, out}); }

}  // namespace sweepmap::engine
