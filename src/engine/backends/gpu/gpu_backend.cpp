// The GPU's fast path: packed tokens in buckets, whose forward and backward pass is recorded once and then replayed.
// Nothing here names CUDA, so the CPU runs and tests all of it.
#include <ATen/TensorOperators.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/log_softmax.h>

#include <map>

#include "engine/backends/backend.hpp"
#include "engine/backends/gpu/gpu_ops.hpp"
#include "engine/backends/reference/reference_ops.hpp"

namespace sweepmap::engine {
namespace {

// As under autocast, embeddings, the residual stream, LayerNorm and the loss stay in fp32. So do the heads.
class BucketPass : public Layers {
 public:
  BucketPass(const Parameters& parameters, const Architecture& architecture, const BucketInputs& inputs, bool training)
      : Layers(parameters.device(), training),
        network_(parameters.network()),
        architecture_(architecture),
        inputs_(inputs),
        training_(training),
        encoder_(parameters, architecture, inputs, training) {}

  // [token, hidden], or [sequence, hidden]
  Tensor encode(bool only_first_tokens) {
    const Tensor sum = embed(inputs_.input_ids, network_.words) + embed(inputs_.token_type_ids, network_.token_types) +
                       embed(inputs_.position_ids, network_.positions);
    embedded_ = drop(norm(sum, network_.embedding_norm), Site::embeddings);
    return encoder_.forward(embedded_.detach(), only_first_tokens);
  }

  // [sequence, class]
  Tensor classify(int head) {
    encoded_ = encode(true).requires_grad_(training_);
    const Tensor pooled = linear(drop(encoded_, Site::pooler_input), network_.pooler).tanh();
    return linear(drop(pooled, Site::head_input), network_.heads[head]);
  }

  void add_gradients(const Tensor& logits) {
    (-(at::log_softmax(logits, 1) * inputs_.targets).sum()).backward();
    embedded_.backward(encoder_.backward(encoded_.grad()));
  }

 private:
  [[nodiscard]] Tensor drop(const Tensor& x, Site site) const {
    return at::dropout(x, dropout_rate(architecture_, site), training_);
  }

  const Network& network_;
  const Architecture& architecture_;
  const BucketInputs& inputs_;
  bool training_;
  BucketEncoder encoder_;
  Tensor embedded_;
  Tensor encoded_;
};

class BucketedPath final : public Path {
 public:
  BucketedPath(const Parameters& parameters, Queue& queue) : parameters_(parameters), queue_(queue) {}

  std::vector<float> hidden_states(const PackedBatch& batch) override {
    const BucketInputs inputs(bucket_for(batch), 1, parameters_.device());
    inputs.load(batch, {}, 0);
    const Tensor states = BucketPass(parameters_, batch.architecture(), inputs, false).encode(false);
    return download(states.narrow(0, 0, batch.tokens.count()), queue_).get();
  }

  Future<std::vector<float>> predict(const PackedBatch& batch, int head) override { return run(batch, head, {}, 0); }

  Future<std::vector<float>> train(const PackedBatch& batch, int head, std::span<const std::int32_t> labels,
                                   float loss_scale) override {
    return run(batch, head, labels, loss_scale);
  }

 private:
  // All that recorded work may depend on, beside its inputs' numbers.
  struct Shape {
    Bucket bucket;
    int head;
    bool training;

    auto operator<=>(const Shape&) const = default;
  };

  struct Recording {
    Recording(const Bucket& bucket, std::int64_t classes, Device device)
        : inputs(bucket, classes, device), logits(at::empty({bucket.sequences, classes}, floats_on(device))) {}

    BucketInputs inputs;
    Tensor logits;
    Work replay;
  };

  Future<std::vector<float>> run(const PackedBatch& batch, int head, std::span<const std::int32_t> labels,
                                 float loss_scale) {
    const Shape shape{bucket_for(batch), head, batch.training()};
    const std::int64_t classes = parameters_.network().heads[head].weight.value.rows;
    Recording& recording = recordings_.try_emplace(shape, shape.bucket, classes, parameters_.device()).first->second;
    if (!recording.replay) {
      const Work pass = [this, architecture = batch.architecture(), shape, &recording] {
        compute(architecture, shape, recording);
      };
      // Libraries set themselves up at first use, which cannot be recorded. Without labels, this adds zero gradients.
      recording.inputs.load(batch, {}, 0);
      pass();
      recording.replay = queue_.record(pass);
    }
    recording.inputs.load(batch, labels, loss_scale);
    seed_generator(parameters_.device(), batch.generator_seed());
    recording.replay();
    return download(recording.logits.narrow(0, 0, batch.tokens.sequences()), queue_);
  }

  void compute(const Architecture& architecture, const Shape& shape, const Recording& recording) const {
    BucketPass pass(parameters_, architecture, recording.inputs, shape.training);
    const Tensor logits = pass.classify(shape.head);
    recording.logits.copy_(logits.detach());
    if (shape.training) pass.add_gradients(logits);
  }

  const Parameters& parameters_;
  Queue& queue_;
  std::map<Shape, Recording> recordings_;
};

}  // namespace

std::unique_ptr<Path> make_bucketed_path(const Parameters& parameters, Queue& queue) {
  return std::make_unique<BucketedPath>(parameters, queue);
}

}  // namespace sweepmap::engine
