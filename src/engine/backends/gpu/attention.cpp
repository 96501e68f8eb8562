#include "engine/backends/gpu/attention.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/_flash_attention_forward.h>
#include <ATen/ops/scaled_dot_product_attention.h>

namespace sweepmap::engine {
namespace {

bool suits_flash_attention(const Tensor& projections) {
  const std::int64_t width = projections.size(3);
  return projections.is_cuda() && projections.scalar_type() == at::kBFloat16 && width % 8 == 0 && width <= 128;
}

Tensor flash_attention(const Tensor& projections, const BucketInputs& inputs, double dropout) {
  const std::vector<Tensor> parts = projections.unbind(1);
  const std::int64_t longest = inputs.bucket.longest;
  return std::get<0>(at::_flash_attention_forward(parts[0], parts[1], parts[2], inputs.offsets, inputs.offsets, longest,
                                                  longest, dropout, /*is_causal=*/false, /*return_debug_mask=*/false));
}

// Pads for attention alone. at::_efficient_attention_forward would take packed fp32, but its source then places the
// dropout masks by a longest key of 0 going forward, and by the real one going back.
Tensor masked_attention(const Tensor& projections, const BucketInputs& inputs, double dropout) {
  const auto [tokens, sequences, longest] = inputs.bucket;
  const std::int64_t heads = projections.size(2);
  const auto [token_of_cell, is_key] = inputs.padded_tokens();
  // Each [sequence, head, position, column].
  const std::vector<Tensor> parts = pick_rows(projections.flatten(1), token_of_cell)
                                        .view({sequences, longest, 3, heads, -1})
                                        .permute({0, 3, 2, 1, 4})
                                        .unbind(2);
  const Tensor padded =
      at::scaled_dot_product_attention(parts[0], parts[1], parts[2], is_key.view({sequences, 1, 1, longest}), dropout);
  return pick_rows(padded.transpose(1, 2).reshape({sequences * longest, -1}), inputs.cells).view({tokens, heads, -1});
}

}  // namespace

Tensor attend_in_bucket(const Tensor& projections, const BucketInputs& inputs, double dropout) {
  return (suits_flash_attention(projections) ? flash_attention : masked_attention)(projections, inputs, dropout);
}

}  // namespace sweepmap::engine
