// A tile of the result stays in registers while the factors stream past. Tiles must fit the registers, so unlike the
// other kernels this one is a template on the vector's width.
#include "engine/cpu/small_product.hpp"

#include <cstring>

#include "engine/ops.hpp"

namespace sweepmap::engine {
namespace {

struct Product {
  const float* a;
  std::int64_t a_row_step;
  std::int64_t a_column_step;
  Matrix b;
  Matrix out;
};

template <std::int64_t Width, std::int64_t Vectors, std::int64_t Height>
[[gnu::always_inline]] inline void tile(const Product& p, std::int64_t row, std::int64_t column) {
  using Vector [[gnu::vector_size(Width * sizeof(float))]] = float;
  Vector sums[Height][Vectors] = {};
  for (std::int64_t k = 0; k < p.b.rows; ++k) {
#pragma GCC unroll 4
    for (std::int64_t v = 0; v < Vectors; ++v) {
      Vector b;
      std::memcpy(&b, p.b.row(k) + column + v * Width, sizeof b);
#pragma GCC unroll 8
      for (std::int64_t r = 0; r < Height; ++r) sums[r][v] += p.a[(row + r) * p.a_row_step + k * p.a_column_step] * b;
    }
  }
#pragma GCC unroll 8
  for (std::int64_t r = 0; r < Height; ++r) {
#pragma GCC unroll 4
    for (std::int64_t v = 0; v < Vectors; ++v) {
      const Vector sum = sums[r][v];
      std::memcpy(p.out.row(row + r) + column + v * Width, &sum, sizeof sum);
    }
  }
}

template <std::int64_t Width, std::int64_t Vectors, std::int64_t Height>
[[gnu::always_inline]] inline void strip(const Product& p, std::int64_t row, std::int64_t column) {
  for (; row + Height <= p.out.rows; row += Height) tile<Width, Vectors, Height>(p, row, column);
  if constexpr (Height > 1) strip<Width, Vectors, Height / 2>(p, row, column);
}

// Eight sums at a time hide the latency of the multiply-add. What is left over goes to narrower vectors.
template <std::int64_t Width>
[[gnu::always_inline]] inline void strips(const Product& p, std::int64_t column) {
  for (; column + 2 * Width <= p.out.columns; column += 2 * Width) strip<Width, 2, 4>(p, 0, column);
  for (; column + Width <= p.out.columns; column += Width) strip<Width, 1, 8>(p, 0, column);
  if constexpr (Width > 1) strips<Width / 4 == 0 ? 1 : Width / 4>(p, column);
}

void multiply_baseline(Product p) { strips<4>(p, 0); }

struct Kernel {
  const char* instructions;
  void (*multiply)(Product);
};

#if defined(__x86_64__)
[[gnu::target("arch=x86-64-v4")]] void multiply_avx512(Product p) { strips<16>(p, 0); }
[[gnu::target("arch=x86-64-v3")]] void multiply_avx2(Product p) { strips<8>(p, 0); }

Kernel best_kernel() {
  if (__builtin_cpu_supports("x86-64-v4")) return {"AVX512", multiply_avx512};
  if (__builtin_cpu_supports("x86-64-v3")) return {"AVX2", multiply_avx2};
  return {"SSE2", multiply_baseline};
}
#else
Kernel best_kernel() { return {"128-bit vectors", multiply_baseline}; }
#endif

}  // namespace

void multiply_small(Factor a, Matrix b, Matrix out) {
  const std::int64_t stride = a.matrix.stride;
  best_kernel().multiply({a.matrix.data, a.is_transposed ? 1 : stride, a.is_transposed ? stride : 1, b, out});
}

std::string vector_instructions() { return best_kernel().instructions; }

}  // namespace sweepmap::engine
