// The reference path: padded batches, masked attention, ATen's own ops and autograd. Plain on purpose.
#include <ATen/TensorOperators.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/log_softmax.h>

#include <cmath>
#include <limits>

#include "engine/backends/backend.hpp"
#include "engine/backends/reference/reference_ops.hpp"

namespace sweepmap::engine {
namespace {

// One batch's way through the network.
class PaddedPass : public Layers {
 public:
  PaddedPass(const Network& network, const PackedBatch& batch, Device device)
      : Layers(device, batch.training()), network_(network), batch_(batch), device_(device) {}

  // [sequence, position, hidden]
  Tensor encode() {
    Tensor x = embed(pad(batch_.input_ids), network_.words) + embed(pad(batch_.token_type_ids), network_.token_types) +
               embed(pad(batch_.position_ids), network_.positions);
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

 private:
  [[nodiscard]] Tensor pad(std::span<const std::int32_t> ids) const {
    std::vector<std::int32_t> cells(sequences_ * length_);
    for (std::size_t token = 0; token < ids.size(); ++token) {
      cells[batch_.tokens.places[token].sequence * length_ + batch_.tokens.places[token].position] = ids[token];
    }
    return upload(cells, device_).view({sequences_, length_});
  }

  [[nodiscard]] Tensor attend(const Tensor& projections, std::size_t index) const {
    // [query or key or value, sequence, head, position, column]
    const Tensor parts =
        projections.view({sequences_, length_, 3, network_.attention_heads, -1}).permute({2, 0, 3, 1, 4});
    const Tensor scores = parts[0].matmul(parts[1].transpose(2, 3)) / std::sqrt(static_cast<double>(parts.size(4)));
    const Tensor is_padding = is_token_.logical_not().view({sequences_, 1, 1, length_});
    const Tensor probabilities = scores.masked_fill(is_padding, -std::numeric_limits<float>::infinity()).softmax(3);
    const Tensor kept = masked(probabilities, Site::attention, index,
                               [&](std::int64_t cell) { return attention_index(cell / length_, cell % length_); });
    return kept.matmul(parts[2]).transpose(1, 2).reshape({sequences_, length_, -1});
  }

  [[nodiscard]] Tensor drop(const Tensor& x, Site site, std::size_t index = 0) const {
    return masked(x, site, index, [](std::int64_t cell) { return static_cast<std::uint32_t>(cell); });
  }

  // x is [sequence, part, ...]; `index_of` turns a place in the remaining dimensions into the mask's index.
  template <typename IndexOf>
  [[nodiscard]] Tensor masked(const Tensor& x, Site site, std::size_t index, IndexOf index_of) const {
    const Dropout dropout = batch_.dropout(site, index);
    if (!dropout.active()) return x;
    // Our own masks are drawn by the host, which could not keep up with a GPU.
    if (device_ != Device::cpu) return at::dropout(x, dropout_rate(batch_.architecture(), site), true);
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
  const PackedBatch& batch_;
  Device device_;
  std::int64_t sequences_ = batch_.tokens.sequences();
  std::int64_t length_ = batch_.longest();
  Tensor is_token_ = pad(std::vector<std::int32_t>(batch_.input_ids.size(), 1)).to(at::kBool);
};

class PaddedPath final : public Path {
 public:
  PaddedPath(const Network& network, Device device, Queue& queue) : network_(network), device_(device), queue_(queue) {}

  std::vector<float> hidden_states(const PackedBatch& batch) override {
    PaddedPass pass(network_, batch, device_);
    return download(pass.without_padding(pass.encode()), queue_).get();
  }

  Future<std::vector<float>> predict(const PackedBatch& batch, int head) override {
    return download(PaddedPass(network_, batch, device_).classify(head), queue_);
  }

  Future<std::vector<float>> train(const PackedBatch& batch, int head, std::span<const std::int32_t> labels,
                                   float loss_scale) override {
    seed_generator(device_, batch.generator_seed());
    PaddedPass pass(network_, batch, device_);
    const Tensor logits = pass.classify(head);
    const Tensor gold = upload(labels, device_).to(at::kLong).unsqueeze(1);
    (at::log_softmax(logits, 1).gather(1, gold).sum() * -loss_scale).backward();
    return download(logits, queue_);
  }

 private:
  const Network& network_;
  Device device_;
  Queue& queue_;
};

}  // namespace

std::unique_ptr<Path> make_padded_path(const Network& network, Device device, Queue& queue) {
  return std::make_unique<PaddedPath>(network, device, queue);
}

}  // namespace sweepmap::engine
