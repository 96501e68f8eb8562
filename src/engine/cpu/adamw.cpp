#include <cmath>

#include "engine/cpu/ops.hpp"
#include "engine/cpu/vector.hpp"

namespace sweepmap::engine {
namespace {

// The moments of a rare word decay into subnormal numbers and stay there, which some processors are very slow at.
[[gnu::always_inline]] inline float flushed(float moment) { return std::fabs(moment) < 1e-36F ? 0 : moment; }

[[gnu::always_inline]] inline void update(const AdamStep& step, float gradient, float& value, float& first,
                                          float& second) {
  first = flushed(step.beta1 * first + step.one_minus_beta1 * gradient);
  second = flushed(step.beta2 * second + step.one_minus_beta2 * gradient * gradient);
  value = value * step.retained - step.step_size * first / (std::sqrt(second) * step.deviation_factor + step.eps);
}

SWEEPMAP_VECTORIZED void update_all(AdamStep step, float* values, float* gradients, float* first_moments,
                                    float* second_moments, std::int64_t count) {
  if (gradients == nullptr) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) update(step, 0, values[i], first_moments[i], second_moments[i]);
    return;
  }
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) {
    update(step, gradients[i] * step.gradient_scale, values[i], first_moments[i], second_moments[i]);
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

void adamw(const AdamStep& step, float* values, float* gradients, float* first_moments, float* second_moments,
           std::int64_t count) {
  update_all(step, values, gradients, first_moments, second_moments, count);
}

}  // namespace sweepmap::engine
