// AdamW and clipping for one number, as our kernels do them on either device.
#pragma once

#include <cmath>

namespace sweepmap::engine {

// Added to the norm when clipping, as in PyTorch.
constexpr double norm_margin = 1e-6;

// What the gradients are multiplied by. A norm that is not a number gives none.
inline float clipping_factor(double clip, double norm) {
  const double factor = clip > 0 ? clip / (norm + norm_margin) : 1;
  return static_cast<float>(factor > 1 ? 1 : factor);
}

struct AdamStep {
  float beta1, one_minus_beta1;
  float beta2, one_minus_beta2;
  float retained;          // 1 - learning rate x weight decay
  float step_size;         // Learning rate over the first moment's correction.
  float deviation_factor;  // One over the root of the second moment's correction.
  float eps;

  [[gnu::always_inline]] void update(float gradient, float& value, float& first, float& second) const {
    first = flushed(beta1 * first + one_minus_beta1 * gradient);
    second = flushed(beta2 * second + one_minus_beta2 * gradient * gradient);
    value = value * retained - step_size * first / (std::sqrt(second) * deviation_factor + eps);
  }

  // The moments of a rare word decay into subnormal numbers and stay there, which some processors are very slow at.
  [[gnu::always_inline]] static float flushed(float moment) { return std::fabs(moment) < 1e-36F ? 0 : moment; }
};

}  // namespace sweepmap::engine
