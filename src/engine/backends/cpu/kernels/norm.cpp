// LayerNorm and RMSNorm, with the dropout and residual before it done while the row is in the cache.
#include <cmath>

#include "engine/backends/cpu/kernels/columns.hpp"
#include "engine/backends/cpu/kernels/kernels.hpp"
#include "engine/backends/cpu/kernels/vector.hpp"

namespace sweepmap::engine {
namespace {

// The mean of term(i), summed in 16 lanes and then pairwise, whatever the width of the processor's vectors.
template <typename Term>
[[gnu::always_inline]] inline float mean_of(std::int64_t count, Term term) {
  float sums[lanes] = {};
  std::int64_t first = 0;
  for (; first + lanes <= count; first += lanes) {
#pragma omp simd
    for (int i = 0; i < lanes; ++i) sums[i] += term(first + i);
  }
  float rest = 0;
  for (; first < count; ++first) rest += term(first);
#pragma omp simd
  for (int i = 0; i < 8; ++i) sums[i] += sums[i + 8];
#pragma omp simd
  for (int i = 0; i < 4; ++i) sums[i] += sums[i + 4];
  return ((sums[0] + sums[2]) + (sums[1] + sums[3]) + rest) / static_cast<float>(count);
}

SWEEPMAP_VECTORIZED void join_row(const float* residual, float* x, DropoutMask mask, int count) {
#pragma omp simd
  for (int i = 0; i < count; ++i) x[i] = residual[i] + x[i] * mask(i);
}

// Returns one over the deviation.
SWEEPMAP_VECTORIZED float normalize_row(float* x, const LayerNorm& norm, float* out, std::int64_t count) {
  const float mean = norm.centres ? mean_of(count, [=](std::int64_t i) { return x[i]; }) : 0;
  const float variance = mean_of(count, [=](std::int64_t i) { return (x[i] - mean) * (x[i] - mean); });
  const float inverse_deviation = 1 / std::sqrt(variance + norm.eps);
  const float* scale = norm.scale.value.data;
  const float* shift = norm.shift.value.data;
  if (shift == nullptr) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) {
      x[i] = (x[i] - mean) * inverse_deviation;
      out[i] = x[i] * scale[i];
    }
    return inverse_deviation;
  }
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) {
    x[i] = (x[i] - mean) * inverse_deviation;
    out[i] = x[i] * scale[i] + shift[i];
  }
  return inverse_deviation;
}

SWEEPMAP_VECTORIZED void add_parameter_gradients(const float* x, const float* d, float* d_scale, float* d_shift,
                                                 std::int64_t count) {
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) d_scale[i] += d[i] * x[i];
  if (d_shift == nullptr) return;
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) d_shift[i] += d[i];
}

SWEEPMAP_VECTORIZED void normalize_row_backward(const float* x, float inverse_deviation, const LayerNorm& norm,
                                                float* d, std::int64_t count) {
  const float* scale = norm.scale.value.data;
  const float through_mean = norm.centres ? mean_of(count, [=](std::int64_t i) { return d[i] * scale[i]; }) : 0;
  const float through_variance = mean_of(count, [=](std::int64_t i) { return d[i] * scale[i] * x[i]; });
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) {
    d[i] = inverse_deviation * (d[i] * scale[i] - through_mean - x[i] * through_variance);
  }
}

template <typename PrepareRow>
void normalize(const NormStatistics& x, const LayerNorm& norm, Matrix out, const PrepareRow& prepare_row) {
  parallel_for(out.rows, out.columns, [&](std::int64_t row) {
    prepare_row(row);
    x.inverse_deviations.data[row] = normalize_row(x.standardized.row(row), norm, out.row(row), out.columns);
  });
}

}  // namespace

void layer_norm(const NormStatistics& x, const LayerNorm& norm, Matrix out) {
  normalize(x, norm, out, [](std::int64_t) {});
}

void add_norm(Matrix residual, const RowDropout& dropout, const NormStatistics& x, const LayerNorm& norm, Matrix out) {
  normalize(x, norm, out, [&](std::int64_t row) {
    join_row(residual.row(row), x.standardized.row(row), dropout.mask(row), static_cast<int>(out.columns));
  });
}

void layer_norm_backward(const NormStatistics& forward, const LayerNorm& norm, Matrix gradient) {
  const Matrix x = forward.standardized;
  float* d_shift = norm.shift.gradient.data;
  if (norm.scale.gradient.data != nullptr) {
    for_each_band(x, [&](std::int64_t first, std::int64_t count) {
      for (std::int64_t row = 0; row < x.rows; ++row) {
        add_parameter_gradients(x.row(row) + first, gradient.row(row) + first, norm.scale.gradient.data + first,
                                d_shift == nullptr ? nullptr : d_shift + first, count);
      }
    });
  }
  parallel_for(x.rows, x.columns, [&](std::int64_t row) {
    normalize_row_backward(x.row(row), forward.inverse_deviations.data[row], norm, gradient.row(row), x.columns);
  });
}

}  // namespace sweepmap::engine
