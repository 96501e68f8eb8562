// PyTorch's clip_grad_norm_, AdamW and zero_grad, on the flat buffers.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/parameters.hpp"
#include "engine/queue.hpp"

namespace sweepmap::engine {

class Optimizer {
 public:
  virtual ~Optimizer() = default;

  // Every word whose embedding gets a gradient must be announced before the step.
  virtual void expect_words(std::span<const std::int32_t> /*ids*/) {}
  // `updates` says, for each of Slot's groups, which of its updates this is, or is 0 to leave the group alone.
  // Returns the gradients' norm before clipping.
  virtual Later<double> step(double learning_rate, const std::vector<std::int64_t>& updates) = 0;
};

// Two passes of the kernels in cpu/.
std::unique_ptr<Optimizer> make_kernel_optimizer(const Parameters& parameters, const AdamSettings& settings);
// ATen's, on any device.
std::unique_ptr<Optimizer> make_fused_optimizer(const Parameters& parameters, const AdamSettings& settings,
                                                Queue& queue, bool recorded);

inline bool decays(const Slot& slot, const AdamSettings& settings) {
  return slot.kind == Slot::Kind::matrix || settings.decay_all;
}

// Added to the norm when clipping, as in PyTorch.
constexpr double norm_margin = 1e-6;

}  // namespace sweepmap::engine
