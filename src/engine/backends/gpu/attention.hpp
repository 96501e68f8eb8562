// op::Attention within each of a bucket's sequences. Autograd finds the way back through LibTorch's fused call alone.
#pragma once

#include <functional>

#include "engine/backends/bucket_inputs.hpp"

namespace sweepmap::engine {

struct AttentionInputs {
  Tensor projections;  // Q, K and V side by side.
  // For each distance from 1 - longest to longest - 1: MPNet's bias of each head, or DeBERTa's Q' and K' side by side.
  Tensor by_distance;
};

struct Attended {
  Tensor output;                                                    // [token, column]
  std::function<AttentionInputs(const Tensor& d_output)> backward;  // Gives the inputs' gradients.
};

// For one pass. It must outlive the way back.
class BucketAttention {
 public:
  explicit BucketAttention(const BucketInputs& inputs) : inputs_(inputs) {}

  // `records` says if there will be a backward pass.
  Attended attend(const op::Attention& op, const AttentionInputs& x, double dropout, bool records);

 private:
  [[nodiscard]] Attended flash(const op::Attention& op, const Tensor& projections, double dropout, bool records) const;
  Attended padded(const op::Attention& op, const AttentionInputs& x, double dropout, bool records);
  // Zero where a query sees the key, and else minus infinity.
  [[nodiscard]] Tensor sight_bias(const op::Attention& op, const Tensor& like) const;

  const BucketInputs& inputs_;
  Tensor token_of_cell_, is_token_;  // BucketInputs::padded_tokens, from their first use on.
  Tensor token_or_end_;              // For padding, the row after the last token.
};

}  // namespace sweepmap::engine
