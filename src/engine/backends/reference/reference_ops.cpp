#include "engine/backends/reference/reference_ops.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>

#include <cmath>
#include <limits>

#include "engine/graph/relative_buckets.hpp"

namespace sweepmap::engine {
namespace {

class ReferenceOps {
 public:
  ReferenceOps(const Node& node, const std::vector<Tensor>& inputs, const ReferenceContext& context)
      : node_(node), x_(inputs), context_(context), batch_(context.inputs) {}

  Tensor operator()(const op::Embed& op) const {
    Tensor sum;
    for (const auto& [table, ids, padding_row] : op.lookups) {
      const Tensor& rows = ids == Ids::word       ? batch_.input_ids
                           : ids == Ids::position ? batch_.position_ids
                                                  : batch_.token_type_ids;
      const Tensor embedded = at::embedding(matrix(table), rows, padding_row);
      sum = sum.defined() ? sum + embedded : embedded;
    }
    return sum;
  }

  Tensor operator()(const op::Linear& op) const { return linear(op, x_[0]); }
  Tensor operator()(const op::Dropout& op) const { return drop_rows(op, x_[0]); }
  Tensor operator()(const op::LayerNorm& op) const { return norm(op, x_[0]); }
  Tensor operator()(const op::Add& /*op*/) const { return x_[0] + x_[1]; }
  Tensor operator()(const op::FirstToken& /*op*/) const { return pick_rows(x_[0], batch_.first_tokens()); }
  Tensor operator()(const op::AddNorm& op) const { return norm(op.norm, x_[0] + drop_rows(op.dropout, x_[1])); }
  Tensor operator()(const op::FeedForward& op) const { return linear(op.contract, at::gelu(linear(op.expand, x_[0]))); }

  Tensor operator()(const op::Activate& op) const {
    switch (op.function) {
      case Activation::tanh:
        return x_[0].tanh();
      case Activation::relu:
        return x_[0].relu();
      case Activation::gelu:
        break;
    }
    return at::gelu(x_[0]);
  }

  // Pads every sequence to the longest, and masks the padding.
  Tensor operator()(const op::Attention& op) const {
    const auto [token_of_cell, is_token] = batch_.padded_tokens();
    const bool pooled = x_.size() == 2;
    const std::vector<Tensor> parts = pick_rows(x_.back(), token_of_cell).split(node_.width, 2);
    // From [sequence, position, column] to [sequence, head, position, column].
    const auto by_head = [&](const Tensor& x) { return x.unflatten(2, {op.heads, -1}).transpose(1, 2); };
    const Tensor queries = by_head(pooled ? x_[0].unsqueeze(1) : parts[0]);
    const Tensor keys = by_head(parts[parts.size() - 2]);
    Tensor scores = queries.matmul(keys.transpose(2, 3)) / std::sqrt(static_cast<double>(keys.size(3)));
    if (op.relative_bias) scores = scores + relative_bias(*op.relative_bias, queries.size(2));
    const Tensor is_padding = is_token.logical_not().unsqueeze(1).unsqueeze(1);
    const Tensor probabilities = scores.masked_fill(is_padding, -std::numeric_limits<float>::infinity()).softmax(3);
    const Tensor attended = drop_scores(op.dropout, probabilities).matmul(by_head(parts.back()));
    const Tensor rows = attended.transpose(1, 2).reshape({-1, node_.width});
    return pooled ? rows : pick_rows(rows, batch_.cells);
  }

 private:
  // [head, query, key]
  [[nodiscard]] Tensor relative_bias(const Weight& table, std::int64_t queries) const {
    const Tensor positions = at::arange(batch_.bucket.longest, batch_.offsets.options());
    const Tensor offsets = positions - positions.narrow(0, 0, queries).unsqueeze(1);
    const Tensor distances = offsets.abs();
    Tensor buckets = (offsets > 0) * (relative_buckets / 2);
    for (const int start : bucket_starts) buckets += distances >= start;
    return pick_rows(matrix(table), buckets).permute({2, 0, 1});
  }

  [[nodiscard]] Tensor linear(const op::Linear& op, const Tensor& x) const {
    return at::linear(x, matrix(op.weight), matrix(op.bias).squeeze(0));
  }

  [[nodiscard]] Tensor norm(const op::LayerNorm& op, const Tensor& x) const {
    return at::layer_norm(x, {x.size(-1)}, matrix(op.scale).squeeze(0), matrix(op.shift).squeeze(0), op.eps);
  }

  [[nodiscard]] Tensor drop_rows(const op::Dropout& op, const Tensor& x) const {
    return drop(op, x, [&](const Dropout& dropout, float* factors) {
      const std::int64_t longest = batch_.bucket.longest;
      for (std::int64_t row = 0; row < x.size(0); ++row) {
        const std::int64_t cell =
            node_.rows == RowsOf::tokens ? numbers_of<std::int32_t>(batch_.cells)[row] : row * longest;
        const DropoutMask mask = dropout.mask(cell / longest, cell % longest);
        for (std::uint32_t column = 0; column < x.size(1); ++column) *factors++ = mask(column);
      }
    });
  }

  // x is [sequence, head, query, key].
  [[nodiscard]] Tensor drop_scores(const op::Dropout& op, const Tensor& x) const {
    return drop(op, x, [&](const Dropout& dropout, float* factors) {
      const std::int64_t keys = x.size(3);
      const std::int64_t cells = x.size(2) * keys;
      for (std::int64_t block = 0; block < x.size(0) * x.size(1); ++block) {
        const DropoutMask mask = dropout.mask(block / x.size(1), block % x.size(1));
        for (std::int64_t cell = 0; cell < cells; ++cell) *factors++ = mask(attention_index(cell / keys, cell % keys));
      }
    });
  }

  template <typename DrawMasks>
  [[nodiscard]] Tensor drop(const op::Dropout& op, const Tensor& x, const DrawMasks& draw_masks) const {
    if (!context_.training || op.rate == 0) return x;
    if (context_.masks_of == nullptr) return at::dropout(x, op.rate, true);
    const Tensor factors = at::empty(x.sizes(), at::kFloat);
    draw_masks(context_.masks_of->dropout(op), factors.data_ptr<float>());
    return x * factors;
  }

  // A leaf whose gradient is the parameter's own memory, to which autograd adds.
  [[nodiscard]] Tensor matrix(const Weight& weight) const {
    const Parameters& parameters = context_.parameters;
    const auto [value, gradient] = parameters.view(weight);
    Tensor leaf = view_of(value, parameters.device()).requires_grad_(context_.training && parameters.trains(weight));
    if (leaf.requires_grad()) leaf.mutable_grad() = view_of(gradient, parameters.device());
    return leaf;
  }

  const Node& node_;
  const std::vector<Tensor>& x_;
  const ReferenceContext& context_;
  const BucketInputs& batch_;
};

}  // namespace

Tensor run_reference(const Node& node, const std::vector<Tensor>& inputs, const ReferenceContext& context) {
  return std::visit(ReferenceOps(node, inputs, context), node.op);
}

ReferenceResult run_reference_alone(const Node& node, std::vector<Tensor> inputs,
                                    const std::vector<bool>& needs_gradient, const ReferenceContext& context) {
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = inputs[i].detach().requires_grad_(needs_gradient[i]);
  const Tensor output = run_reference(node, inputs, context);
  return {output.detach(), [inputs, output](const Tensor& d_output) {
            output.backward(d_output);
            std::vector<Tensor> gradients;
            gradients.reserve(inputs.size());
            for (const Tensor& input : inputs) gradients.push_back(input.grad());
            return gradients;
          }};
}

}  // namespace sweepmap::engine
