#include "engine/backends/gpu/attention.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/_flash_attention_forward.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include "engine/backends/reference/positions.hpp"

namespace sweepmap::engine {
namespace {

// [token, query or key or value, head, column], with a copy of each shared head for each of its queries.
Tensor by_role_and_head(const op::Attention& op, const Tensor& projections) {
  if (op.group == 1) return projections.view({projections.size(0), 3, op.heads, -1});
  const Tensor heads = projections.unflatten(1, {op.heads + 2 * op.heads / op.group, -1});
  const Tensor shared = heads.slice(1, op.heads).unsqueeze(2).expand({-1, -1, op.group, -1}).flatten(1, 2);
  return at::cat({heads.slice(1, 0, op.heads), shared}, 1).unflatten(1, {3, op.heads});
}

bool suits_flash_attention(const Tensor& projections) {
  const std::int64_t width = projections.size(3);
  return projections.is_cuda() && projections.scalar_type() == at::kBFloat16 && width % 8 == 0 && width <= 128;
}

Tensor flash_attention(const op::Attention& op, const Tensor& projections, const BucketInputs& inputs, double dropout) {
  const std::vector<Tensor> parts = projections.unbind(1);
  const std::int64_t longest = inputs.bucket.longest;
  const auto window = op.window > 0 ? std::optional<std::int64_t>(op.window) : std::nullopt;
  return std::get<0>(at::_flash_attention_forward(parts[0], parts[1], parts[2], inputs.offsets, inputs.offsets, longest,
                                                  longest, dropout, op.causal, /*return_debug_mask=*/false,
                                                  /*scale=*/std::nullopt, window, window));
}

// Pads for attention alone. at::_efficient_attention_forward would take packed fp32, but its source then places the
// dropout masks by a longest key of 0 going forward, and by the real one going back.
Tensor masked_attention(const op::Attention& op, const Tensor& projections, const BucketInputs& inputs,
                        double dropout) {
  const auto [tokens, sequences, longest] = inputs.bucket;
  const std::int64_t heads = projections.size(2);
  const auto [token_of_cell, is_key] = inputs.padded_tokens();
  // Each [sequence, head, position, column].
  const std::vector<Tensor> parts = pick_rows(projections.flatten(1), token_of_cell)
                                        .view({sequences, longest, 3, heads, -1})
                                        .permute({0, 3, 2, 1, 4})
                                        .unbind(2);
  Tensor is_seen = is_key.view({sequences, 1, 1, longest});
  if (op.causal || op.window > 0) {
    // A padding token sees itself, so that no query is left without a key.
    const Tensor distances = distances_between(longest, longest, projections);
    is_seen = (is_seen & is_in_sight(op, distances)) | (distances == 0);
  }
  const Tensor padded = at::scaled_dot_product_attention(parts[0], parts[1], parts[2], is_seen, dropout);
  return pick_rows(padded.transpose(1, 2).reshape({sequences * longest, -1}), inputs.cells).view({tokens, heads, -1});
}

}  // namespace

Tensor attend_in_bucket(const op::Attention& op, const Tensor& projections, const BucketInputs& inputs,
                        double dropout) {
  const Tensor heads = by_role_and_head(op, projections);
  return (suits_flash_attention(heads) ? flash_attention : masked_attention)(op, heads, inputs, dropout);
}

}  // namespace sweepmap::engine
