// The GPU's fast path: packed tokens in buckets, whose forward and backward pass is recorded once and then replayed.
// Nothing here names CUDA, so the CPU runs and tests all of it.
#include <ATen/TensorOperators.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/log_softmax.h>

#include <map>

#include "engine/path.hpp"
#include "engine/tensor/attention.hpp"
#include "engine/tensor/layers.hpp"

namespace sweepmap::engine {
namespace {

// The values of the encoder's layers in the precision of their products. In fp32 it is the values themselves.
class WorkingCopy {
 public:
  WorkingCopy(const Parameters& parameters, Precision precision)
      : first_(parameters.network().layers.front().query_key_value.weight.value.data),
        values_(view_of({first_, 1, parameters.network().pooler.weight.value.data - first_}, parameters.device())),
        copy_(values_.to(precision == Precision::bf16 ? at::kBFloat16 : at::kFloat)) {}

  void refresh() const { copy_.copy_(values_); }

  [[nodiscard]] Tensor of(Matrix value) const {
    return copy_.narrow(1, value.data - first_, value.rows * value.columns).view({value.rows, value.columns});
  }

 private:
  float* first_;
  Tensor values_;
  Tensor copy_;
};

// As under autocast, embeddings, the residual stream, LayerNorm and the loss stay in fp32. So do the heads.
class BucketPass : public Layers {
 public:
  BucketPass(const Parameters& parameters, const WorkingCopy& working, const Architecture& architecture,
             const BucketInputs& inputs, bool training)
      : Layers(parameters.device(), training),
        network_(parameters.network()),
        working_(working),
        architecture_(architecture),
        inputs_(inputs),
        training_(training) {}

  // [token, hidden], or [sequence, hidden]. The heads read only first tokens, so the last layer can drop the others.
  Tensor encode(bool only_first_tokens) {
    Tensor x = embed(inputs_.input_ids, network_.words) + embed(inputs_.token_type_ids, network_.token_types) +
               embed(inputs_.position_ids, network_.positions);
    x = drop(norm(x, network_.embedding_norm), Site::embeddings);
    for (const Layer& w : network_.layers) {
      const Tensor projections = product(x, w.query_key_value).view({x.size(0), 3, network_.attention_heads, -1});
      Tensor attended = attend_in_bucket(projections, inputs_, rate(Site::attention)).flatten(1);
      if (only_first_tokens && &w == &network_.layers.back()) {
        const Tensor first_tokens = inputs_.offsets.narrow(0, 0, inputs_.bucket.sequences);
        x = pick_rows(x, first_tokens);
        attended = pick_rows(attended, first_tokens);
      }
      x = norm(x + drop(product(attended, w.attention_output), Site::attention_output), w.attention_norm);
      x = norm(x + drop(product(at::gelu(product(x, w.expand)), w.contract), Site::feed_forward), w.output_norm);
    }
    return x;
  }

  // [sequence, class]
  Tensor classify(int head) {
    const Tensor pooled = linear(drop(encode(true), Site::pooler_input), network_.pooler).tanh();
    return linear(drop(pooled, Site::head_input), network_.heads[head]);
  }

 private:
  Tensor product(const Tensor& x, const Linear& layer) {
    return linear(x, layer, working_.of(layer.weight.value), working_.of(layer.bias.value));
  }

  [[nodiscard]] double rate(Site site) const { return training_ ? dropout_rate(architecture_, site) : 0; }
  [[nodiscard]] Tensor drop(const Tensor& x, Site site) const { return at::dropout(x, rate(site), training_); }

  const Network& network_;
  const WorkingCopy& working_;
  const Architecture& architecture_;
  const BucketInputs& inputs_;
  bool training_;
};

class BucketedPath final : public Path {
 public:
  BucketedPath(const Parameters& parameters, Precision precision, Queue& queue)
      : parameters_(parameters), working_(parameters, precision), queue_(queue) {}

  std::vector<float> hidden_states(const Batch& batch) override {
    const BucketInputs inputs(bucket_for(batch), 1, parameters_.device());
    inputs.load(batch, {}, 0);
    const Tensor states = BucketPass(parameters_, working_, batch.architecture(), inputs, false).encode(false);
    return download(states.narrow(0, 0, batch.tokens.count()), queue_).get();
  }

  Later<std::vector<float>> predict(const Batch& batch, int head) override { return run(batch, head, {}, 0); }

  Later<std::vector<float>> train(const Batch& batch, int head, std::span<const std::int32_t> labels,
                                  float loss_scale) override {
    return run(batch, head, labels, loss_scale);
  }

  void read_values() override { working_.refresh(); }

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

  Later<std::vector<float>> run(const Batch& batch, int head, std::span<const std::int32_t> labels, float loss_scale) {
    const Shape shape{bucket_for(batch), head, batch.training()};
    const std::int64_t classes = parameters_.network().heads[head].weight.value.rows;
    Recording& recording = recordings_.try_emplace(shape, shape.bucket, classes, parameters_.device()).first->second;
    recording.inputs.load(batch, labels, loss_scale);
    if (!recording.replay) {
      // Libraries set themselves up at first use, which cannot be recorded.
      compute(batch.architecture(), shape, recording, /*is_rehearsal=*/true);
      recording.replay = queue_.record([this, architecture = batch.architecture(), shape, &recording] {
        compute(architecture, shape, recording, /*is_rehearsal=*/false);
      });
    }
    seed_generator(parameters_.device(), batch.generator_seed());
    recording.replay();
    return download(recording.logits.narrow(0, 0, batch.tokens.sequences()), queue_);
  }

  void compute(const Architecture& architecture, const Shape& shape, const Recording& recording,
               bool is_rehearsal) const {
    BucketPass pass(parameters_, working_, architecture, recording.inputs, shape.training);
    const Tensor logits = pass.classify(shape.head);
    recording.logits.copy_(logits.detach());
    if (!shape.training) return;
    const std::vector<Tensor> gradients =
        pass.gradients(-(at::log_softmax(logits, 1) * recording.inputs.targets).sum());
    if (!is_rehearsal) pass.add(gradients);
  }

  const Parameters& parameters_;
  WorkingCopy working_;
  Queue& queue_;
  std::map<Shape, Recording> recordings_;
};

}  // namespace

std::unique_ptr<Path> make_bucketed_path(const Parameters& parameters, Precision precision, Queue& queue) {
  return std::make_unique<BucketedPath>(parameters, precision, queue);
}

}  // namespace sweepmap::engine
