#include "engine/backends/cpu/kernels/kernels.hpp"
#include "engine/backends/cpu/kernels/vector.hpp"

namespace sweepmap::engine {
namespace {

SWEEPMAP_VECTORIZED void update_all(AdamStep step, float clipping, float* values, float* gradients,
                                    float* first_moments, float* second_moments, std::int64_t count) {
  if (gradients == nullptr) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) step.update(0, values[i], first_moments[i], second_moments[i]);
    return;
  }
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) {
    step.update(gradients[i] * clipping, values[i], first_moments[i], second_moments[i]);
    gradients[i] = 0;
  }
}

SWEEPMAP_VECTORIZED double add_squares(const float* numbers, std::int64_t count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::int64_t i = 0; i < count; ++i) sum += static_cast<double>(numbers[i]) * numbers[i];
  return sum;
}

}  // namespace

double sum_of_squares(const float* numbers, std::int64_t count) { return add_squares(numbers, count); }

void adamw(const AdamStep& step, float clipping, float* values, float* gradients, float* first_moments,
           float* second_moments, std::int64_t count) {
  update_all(step, clipping, values, gradients, first_moments, second_moments, count);
}

}  // namespace sweepmap::engine
