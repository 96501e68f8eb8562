// Checks every argument, so that the paths and the ops below need not.
#include "engine/engine.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "engine/ops.hpp"
#include "engine/optimizer.hpp"
#include "engine/path.hpp"

namespace sweepmap {
namespace {

using engine::Batch;
using engine::Slot;

// Enough rows for products at full speed, and few enough that a layer's activations stay in the cache.
constexpr std::int32_t evaluation_tokens = 2048;

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

bool is_fraction(double value) { return value >= 0 && value < 1; }

EngineSettings checked(const EngineSettings& settings) {
  const Architecture& a = settings.architecture;
  require(std::min({a.vocabulary_size, a.hidden_size, a.layers, a.attention_heads, a.intermediate_size, a.token_types,
                    a.longest_input()}) > 0,
          "every size of a model must be positive");
  require(a.hidden_size % a.attention_heads == 0, "the hidden size must be a multiple of the attention heads");
  require(a.pad_token_id >= 0 && a.pad_token_id < a.vocabulary_size, "the padding token must be in the vocabulary");
  require(is_fraction(a.hidden_dropout) && is_fraction(a.attention_dropout) && is_fraction(a.classifier_dropout),
          "dropout must be at least 0 and less than 1");
  require(std::ranges::all_of(settings.head_classes, [](int classes) { return classes > 0; }),
          "every head needs a class");
  const AdamSettings& adam = settings.adam;
  require(is_fraction(adam.beta1) && is_fraction(adam.beta2), "Adam's betas must be at least 0 and less than 1");
  require(adam.eps > 0, "Adam's eps must be positive");
  require(adam.weight_decay >= 0 && adam.clip >= 0, "weight decay and clipping must not be negative");
  require(settings.threads > 0, "the engine needs a thread");
  return settings;
}

}  // namespace

struct Engine::State {
  explicit State(const EngineSettings& given)
      : settings(checked(given)),
        parameters(settings.architecture, settings.head_classes),
        optimizer(parameters, settings.adam),
        path(settings.path == EnginePath::packed ? make_packed_path(parameters.network())
                                                 : make_padded_path(parameters.network())) {
    for (const Slot& slot : parameters.slots()) unset.insert(slot.name);
  }

  void begin_work() const {
    if (!unset.empty()) throw std::logic_error("parameter '" + *unset.begin() + "' has been given no value");
    engine::use_threads(settings.threads);
  }

  void check_head(int head) const { require(head >= 0 && head < std::ssize(settings.head_classes), "no such head"); }

  // Joins what `compute` gives for each part of the sequences.
  template <typename Compute>
  std::vector<float> evaluate(const PackedTokens& tokens, Compute compute) const {
    begin_work();
    engine::check_tokens(settings.architecture, tokens);
    std::vector<float> results;
    for (std::size_t first = 0, last = 0; first < tokens.sequences(); first = last) {
      while (last < tokens.sequences() && tokens.offsets[last] - tokens.offsets[first] < evaluation_tokens) ++last;
      const std::vector<float> part = compute(Batch(settings.architecture, tokens, first, last));
      results.insert(results.end(), part.begin(), part.end());
    }
    return results;
  }

  EngineSettings settings;
  engine::Parameters parameters;
  engine::Optimizer optimizer;
  std::unique_ptr<engine::Path> path;
  std::set<std::string> unset;
};

Engine::Engine(const EngineSettings& settings) : state_(std::make_unique<State>(settings)) {}

Engine::~Engine() = default;

void Engine::write(const std::string& name, std::span<const float> values, TensorRole role) {
  const Slot& slot = state_->parameters.slot(name);
  if (std::ssize(values) != slot.size()) {
    throw std::invalid_argument("parameter '" + name + "' has " + std::to_string(slot.size()) + " numbers, not " +
                                std::to_string(values.size()));
  }
  if (role == TensorRole::value) {
    state_->unset.erase(name);
  } else {
    state_->parameters.prepare_for_training();
  }
  if (role == TensorRole::gradient) state_->optimizer.expect_gradient(slot);
  std::ranges::copy(values, state_->parameters.numbers(slot, role).begin());
}

std::vector<float> Engine::read(const std::string& name, TensorRole role) const {
  const Slot& slot = state_->parameters.slot(name);
  if (role != TensorRole::value) {
    state_->parameters.prepare_for_training();
  } else if (state_->unset.contains(name)) {
    throw std::logic_error("parameter '" + name + "' has been given no value");
  }
  const std::span<const float> numbers = state_->parameters.numbers(slot, role);
  return {numbers.begin(), numbers.end()};
}

void Engine::randomize(const std::string& name) {
  const EngineSettings& settings = state_->settings;
  engine::use_threads(settings.threads);
  state_->parameters.randomize(state_->parameters.slot(name), settings.seed, settings.architecture.initializer_range);
  state_->unset.erase(name);
}

std::vector<float> Engine::accumulate(const TrainingBatch& batch) {
  const EngineSettings& settings = state_->settings;
  state_->begin_work();
  state_->check_head(batch.head);
  engine::check_tokens(settings.architecture, batch.tokens);
  require(batch.labels.size() == batch.tokens.sequences(), "a batch needs one label for each sequence");
  const auto is_class = [&](std::int32_t label) { return label >= 0 && label < settings.head_classes[batch.head]; };
  require(std::ranges::all_of(batch.labels, is_class), "a label is not one of its head's classes");
  if (batch.labels.empty()) return {};

  state_->parameters.prepare_for_training();
  state_->optimizer.expect_batch(batch.tokens.input_ids, batch.head);
  return state_->path->train(Batch(settings.architecture, batch, settings.seed), batch.head, batch.labels,
                             batch.loss_scale);
}

double Engine::step(double learning_rate) {
  state_->begin_work();
  return state_->optimizer.step(learning_rate);
}

std::vector<std::int64_t> Engine::update_counts() const { return state_->optimizer.update_counts(); }

void Engine::set_update_counts(const std::vector<std::int64_t>& counts) { state_->optimizer.set_update_counts(counts); }

std::vector<float> Engine::predict(const PackedTokens& tokens, int head) {
  state_->check_head(head);
  return state_->evaluate(tokens, [&](const Batch& batch) { return state_->path->predict(batch, head); });
}

std::vector<float> Engine::hidden_states(const PackedTokens& tokens) {
  return state_->evaluate(tokens, [&](const Batch& batch) { return state_->path->hidden_states(batch); });
}

std::string Engine::device() const {
  const std::string kernels = state_->settings.path == EnginePath::packed ? engine::vector_instructions() : "ATen";
  return "cpu (" + engine::processor_name() + ", " + kernels + ")";
}

std::string Engine::precision() const { return "fp32"; }

std::string Engine::libtorch_version() { return engine::libtorch_version(); }

}  // namespace sweepmap
