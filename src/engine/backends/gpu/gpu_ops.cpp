#include "engine/backends/gpu/gpu_ops.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/embedding_dense_backward.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/gelu_backward.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/autograd.h>

#include <utility>

#include "engine/backends/gpu/attention.hpp"

namespace sweepmap::engine {

BucketEncoder::BucketEncoder(const Parameters& parameters, const Architecture& architecture, const BucketInputs& inputs,
                             bool training)
    : network_(parameters.network()),
      architecture_(architecture),
      inputs_(inputs),
      training_(training),
      sublayers_(parameters) {}

Tensor BucketEncoder::forward(const Tensor& embedded, bool only_first_tokens) {
  const double attention_rate = training_ ? dropout_rate(architecture_, Site::attention) : 0;
  Stream x{embedded, embedded.to(sublayers_.matmul_type())};
  for (const Layer& w : network_.layers) {
    Record r{.input = x.rounded};
    r.projections = sublayers_.product(r.input, w.query_key_value).requires_grad_(training_);
    r.attended = attend_in_bucket(r.projections.view({r.input.size(0), 3, network_.attention_heads, -1}), inputs_,
                                  attention_rate)
                     .flatten(1);
    if (only_first_tokens && &w == &network_.layers.back()) {
      x.exact = pick_rows(x.exact, first_tokens());
      r.attended = pick_rows(r.attended, first_tokens());
    }
    x = sublayers_.add_and_norm(x.exact, sublayers_.product(r.attended.detach(), w.attention_output),
                                next_dropout(Site::attention_output), w.attention_norm, r.attention_norm);
    r.middle = x.rounded;
    r.expanded = sublayers_.product(r.middle, w.expand);
    r.activated = at::gelu(r.expanded);
    x = sublayers_.add_and_norm(x.exact, sublayers_.product(r.activated, w.contract), next_dropout(Site::feed_forward),
                                w.output_norm, r.output_norm);
    if (training_) records_.push_back(std::move(r));
  }
  return x.exact;
}

Tensor BucketEncoder::backward(const Tensor& output_gradient) {
  Stream g{output_gradient, at::zeros_like(output_gradient, sublayers_.matmul_type())};
  for (; !records_.empty(); records_.pop_back()) {
    const Record& r = records_.back();
    const Layer& w = network_.layers[records_.size() - 1];
    const auto [of_middle, of_contracted] = sublayers_.add_and_norm_backward(g, r.output_norm, w.output_norm);
    const Tensor of_expanded =
        at::gelu_backward(sublayers_.product_backward(of_contracted, r.activated, w.contract), r.expanded);
    g = {of_middle, sublayers_.product_backward(of_expanded, r.middle, w.expand)};
    const auto [of_input, of_mixed] = sublayers_.add_and_norm_backward(g, r.attention_norm, w.attention_norm);
    const Tensor of_attended = sublayers_.product_backward(of_mixed, r.attended.detach(), w.attention_output);
    const Tensor of_projections = torch::autograd::grad({r.attended}, {r.projections}, {of_attended}).front();
    g = {of_input, sublayers_.product_backward(of_projections.contiguous(), r.input, w.query_key_value)};
    if (&w == &network_.layers.back()) {
      g.exact = at::embedding_dense_backward(of_input, first_tokens(), inputs_.bucket.tokens, -1, false);
    }
  }
  return g.exact + g.rounded;
}

KeyedDropout BucketEncoder::next_dropout(Site site) {
  return {.row_keys = numbers_of<std::uint64_t>(inputs_.dropout_keys),
          .first_index = std::exchange(mask_indices_used_, mask_indices_used_ + architecture_.hidden_size),
          .rate = mask_at_rate(training_ ? dropout_rate(architecture_, site) : 0)};
}

Tensor BucketEncoder::first_tokens() const { return inputs_.offsets.narrow(0, 0, inputs_.bucket.sequences); }

}  // namespace sweepmap::engine
