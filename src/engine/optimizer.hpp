// PyTorch's clip_grad_norm_, AdamW and zero_grad, in two passes over the flat buffers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "engine/ops.hpp"
#include "engine/parameters.hpp"

namespace sweepmap::engine {

class Optimizer {
 public:
  Optimizer(const Parameters& parameters, const AdamSettings& settings);

  // Every gradient that is written must be announced by one of these two.
  void expect_batch(std::span<const std::int32_t> input_ids, int head);
  void expect_gradient(const Slot& slot);

  // Returns the gradients' norm before clipping.
  double step(double learning_rate);

  [[nodiscard]] const std::vector<std::int64_t>& update_counts() const { return update_counts_; }
  void set_update_counts(const std::vector<std::int64_t>& counts);

 private:
  // A piece of one parameter. A step sees few words, so each word's embedding is a piece of its own, whose gradient
  // is known to be zero without being read.
  struct Piece {
    const Slot* slot;
    std::int64_t offset;
    std::int64_t size;
    bool may_have_gradient;
    double squares = 0;
  };

  [[nodiscard]] double gradient_norm();
  [[nodiscard]] AdamStep adam_step(int group, double learning_rate, double norm) const;

  const Parameters& parameters_;
  AdamSettings settings_;
  std::vector<Piece> words_;
  std::vector<Piece> others_;
  std::vector<bool> group_has_gradient_;
  std::vector<std::int64_t> update_counts_;
};

}  // namespace sweepmap::engine
