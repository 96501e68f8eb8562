// The reference path: padded batches, masked attention, ATen's own ops and autograd. Plain on purpose.
#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/log_softmax.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/path.hpp"

namespace sweepmap::engine {
namespace {

using at::Tensor;

Tensor view_of(Matrix matrix) { return at::from_blob(matrix.data, {matrix.rows, matrix.columns}, at::kFloat); }

std::vector<float> to_vector(const Tensor& tensor) {
  const Tensor dense = tensor.detach().contiguous();
  return {dense.data_ptr<float>(), dense.data_ptr<float>() + dense.numel()};
}

// One batch's way through the network.
class Pass {
 public:
  Pass(const Network& network, const Batch& batch) : network_(network), batch_(batch) {
    for (std::int64_t row = 0; row < sequences_; ++row) length_ = std::max(length_, batch.tokens.length(row));
    is_token_ = pad(std::vector<std::int32_t>(batch.input_ids.size(), 1)).to(at::kBool);
  }

  // [sequence, position, hidden]
  Tensor encode() {
    Tensor x = embed(network_.words, batch_.input_ids) + embed(network_.token_types, batch_.token_type_ids) +
               embed(network_.positions, batch_.position_ids);
    x = drop(norm(x, network_.embedding_norm), Site::embeddings);
    for (std::size_t index = 0; index < network_.layers.size(); ++index) {
      const Layer& w = network_.layers[index];
      const Tensor attended = attend(linear(x, w.query_key_value), index);
      x = norm(x + drop(linear(attended, w.attention_output), Site::attention_output, index), w.attention_norm);
      const Tensor expanded = at::gelu(linear(x, w.expand));
      x = norm(x + drop(linear(expanded, w.contract), Site::feed_forward, index), w.output_norm);
    }
    return x;
  }

  // [sequence, class]
  Tensor classify(int head) {
    const Tensor first = drop(encode().narrow(1, 0, 1), Site::pooler_input);
    const Tensor pooled = drop(linear(first, network_.pooler).tanh(), Site::head_input);
    return linear(pooled, network_.heads[head]).squeeze(1);
  }

  [[nodiscard]] Tensor without_padding(const Tensor& x) const { return x.masked_select(is_token_.unsqueeze(2)); }

  void add_gradients(const Tensor& loss) const {
    loss.backward();
    for (const Leaf& leaf : leaves_) view_of(leaf.gradient).add_(leaf.value.grad());
  }

 private:
  struct Leaf {
    Tensor value;
    Matrix gradient;
  };

  Tensor use(const Parameter& parameter) {
    leaves_.push_back({view_of(parameter.value).requires_grad_(batch_.training()), parameter.gradient});
    return leaves_.back().value;
  }

  [[nodiscard]] Tensor pad(std::span<const std::int32_t> ids) const {
    Tensor padded = at::empty({sequences_, length_}, at::kLong).zero_();
    auto cells = padded.accessor<std::int64_t, 2>();
    for (std::size_t token = 0; token < ids.size(); ++token) {
      cells[batch_.tokens.places[token].sequence][batch_.tokens.places[token].position] = ids[token];
    }
    return padded;
  }

  Tensor embed(const Embedding& embedding, std::span<const std::int32_t> ids) {
    return at::embedding(use(embedding.table), pad(ids), embedding.padding_row);
  }

  Tensor linear(const Tensor& x, const Linear& layer) {
    return at::linear(x, use(layer.weight), use(layer.bias).squeeze(0));
  }

  Tensor norm(const Tensor& x, const LayerNorm& layer) {
    return at::layer_norm(x, {x.size(2)}, use(layer.scale).squeeze(0), use(layer.shift).squeeze(0), layer.eps);
  }

  [[nodiscard]] Tensor attend(const Tensor& projections, std::size_t index) const {
    // [query or key or value, sequence, head, position, column]
    const Tensor parts =
        projections.view({sequences_, length_, 3, network_.attention_heads, -1}).permute({2, 0, 3, 1, 4});
    const Tensor scores = parts[0].matmul(parts[1].transpose(2, 3)) / std::sqrt(static_cast<double>(parts.size(4)));
    const Tensor is_padding = is_token_.logical_not().view({sequences_, 1, 1, length_});
    const Tensor probabilities = scores.masked_fill(is_padding, -std::numeric_limits<float>::infinity()).softmax(3);
    const Tensor kept = masked(probabilities, batch_.dropout(Site::attention, index),
                               [&](std::int64_t cell) { return attention_index(cell / length_, cell % length_); });
    return kept.matmul(parts[2]).transpose(1, 2).reshape({sequences_, length_, -1});
  }

  [[nodiscard]] Tensor drop(const Tensor& x, Site site, std::size_t index = 0) const {
    return masked(x, batch_.dropout(site, index), [](std::int64_t cell) { return static_cast<std::uint32_t>(cell); });
  }

  // x is [sequence, part, ...]; `index_of` turns a place in the remaining dimensions into the mask's index.
  template <typename IndexOf>
  static Tensor masked(const Tensor& x, const Dropout& dropout, IndexOf index_of) {
    if (!dropout.active()) return x;
    const Tensor factors = at::empty(x.sizes(), at::kFloat);
    auto* next = factors.data_ptr<float>();
    const std::int64_t cells = factors.numel() / x.size(0) / x.size(1);
    for (std::int64_t sequence = 0; sequence < x.size(0); ++sequence) {
      for (std::int64_t part = 0; part < x.size(1); ++part) {
        const DropoutMask mask = dropout.mask(sequence, part);
        for (std::int64_t cell = 0; cell < cells; ++cell) *next++ = mask(index_of(cell));
      }
    }
    return x * factors;
  }

  const Network& network_;
  const Batch& batch_;
  std::int64_t sequences_ = batch_.tokens.sequences();
  std::int64_t length_ = 0;
  Tensor is_token_;
  std::vector<Leaf> leaves_;
};

class PaddedPath final : public Path {
 public:
  explicit PaddedPath(const Network& network) : network_(network) {}

  std::vector<float> hidden_states(const Batch& batch) override {
    Pass pass(network_, batch);
    return to_vector(pass.without_padding(pass.encode()));
  }

  std::vector<float> predict(const Batch& batch, int head) override {
    return to_vector(Pass(network_, batch).classify(head));
  }

  std::vector<float> train(const Batch& batch, int head, std::span<const std::int32_t> labels,
                           float loss_scale) override {
    Pass pass(network_, batch);
    const Tensor logits = pass.classify(head);
    const Tensor gold = at::empty({std::ssize(labels), 1}, at::kLong);
    std::ranges::copy(labels, gold.data_ptr<std::int64_t>());
    pass.add_gradients(at::log_softmax(logits, 1).gather(1, gold).sum() * -loss_scale);
    return to_vector(logits);
  }

 private:
  const Network& network_;
};

}  // namespace

std::unique_ptr<Path> make_padded_path(const Network& network) { return std::make_unique<PaddedPath>(network); }

}  // namespace sweepmap::engine
