#include "engine/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "common/random.hpp"

namespace sweepmap::engine {
namespace {

PlacedParameter make_slot(const ParameterShape& parameter, std::int64_t offset, const Architecture& architecture) {
  const std::string& name = parameter.name;
  PlacedParameter slot{.name = name, .offset = offset, .rows = 1, .columns = parameter.shape.back()};
  if (parameter.shape.size() == 2) {
    slot.rows = parameter.shape.front();
  } else {
    slot.kind = name.ends_with(".bias") ? PlacedParameter::Kind::bias : PlacedParameter::Kind::norm_scale;
  }
  if (name.starts_with("heads.")) slot.group = 1 + std::stoi(name.substr(name.find('.') + 1));
  if (name == word_table ||
      (name == "embeddings.position_embeddings.weight" && architecture.family == Family::roberta)) {
    slot.padding_row = architecture.pad_token_id;
  }
  return slot;
}

// Box and Muller's transform: two standard normal numbers from the two halves of `bits`.
std::array<double, 2> normal_pair(std::uint64_t bits) {
  const double radius = std::sqrt(-2 * std::log((static_cast<double>(bits >> 32) + 0.5) * 0x1p-32));
  const double angle = 2 * std::numbers::pi * static_cast<double>(bits & 0xFFFFFFFFU) * 0x1p-32;
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

}  // namespace

Parameters::Parameters(const Architecture& architecture, const std::vector<int>& head_classes, const Compute& compute)
    : device_(compute.device) {
  for (const ParameterShape& parameter : parameter_shapes(architecture, head_classes)) {
    slot_numbers_[parameter.name] = slots_.size();
    size_ += slots_.emplace_back(make_slot(parameter, size_, architecture)).size();
  }
  for (Floats& floats : buffers_) floats = allocate(size_, device_);
  if (compute.precision == Precision::bf16) rounded_ = allocate((size_ + 1) / 2, device_);
  network_ = make_network(architecture, head_classes.size());
}

const PlacedParameter& Parameters::slot(const std::string& name) const {
  const auto found = slot_numbers_.find(name);
  if (found == slot_numbers_.end()) throw std::invalid_argument("the model has no parameter '" + name + "'");
  return slots_[found->second];
}

void Parameters::prepare_for_training() {
  if (prepared_) return;
  for (const TensorRole role : {TensorRole::gradient, TensorRole::first_moment, TensorRole::second_moment}) {
    clear_floats(buffer(role), size_, device_);
  }
  prepared_ = true;
}

void Parameters::write(const PlacedParameter& slot, TensorRole role, std::span<const float> numbers) const {
  copy_floats(numbers.data(), Device::cpu, buffer(role) + slot.offset, device_, slot.size());
  if (role == TensorRole::value && rounded_)
    round_floats(buffer(role) + slot.offset, rounded() + slot.offset, slot.size(), device_);
}

std::vector<float> Parameters::read(const PlacedParameter& slot, TensorRole role) const {
  std::vector<float> numbers(slot.size());
  copy_floats(buffer(role) + slot.offset, device_, numbers.data(), Device::cpu, slot.size());
  return numbers;
}

std::vector<float> random_values(const PlacedParameter& slot, std::uint64_t seed, double deviation) {
  std::vector<float> values(slot.size(), slot.kind == PlacedParameter::Kind::norm_scale ? 1.0F : 0.0F);
  if (slot.kind != PlacedParameter::Kind::matrix) return values;
  const RandomKey key = RandomKey(seed, "initial weights").with(slot.name);
  parallel_for((slot.size() + 1) / 2, 2, [&](std::int64_t pair) {
    const auto [first, second] = normal_pair(key.bits(pair));
    values[2 * pair] = static_cast<float>(deviation * first);
    if (2 * pair + 1 < slot.size()) values[2 * pair + 1] = static_cast<float>(deviation * second);
  });
  if (slot.padding_row >= 0) std::fill_n(&values[slot.padding_row * slot.columns], slot.columns, 0.0F);
  return values;
}

Network Parameters::make_network(const Architecture& architecture, std::size_t heads) const {
  const auto parameter = [&](const std::string& name) {
    const PlacedParameter& found = slot(name);
    return Parameter{{buffer(TensorRole::value) + found.offset, found.rows, found.columns},
                     {buffer(TensorRole::gradient) + found.offset, found.rows, found.columns}};
  };
  const auto embedding = [&](const std::string& name) { return Embedding{parameter(name), slot(name).padding_row}; };
  const auto linear = [&](const std::string& name) {
    return Linear{parameter(name + ".weight"), parameter(name + ".bias")};
  };
  const auto norm = [&](const std::string& name) {
    return LayerNorm{parameter(name + ".LayerNorm.weight"), parameter(name + ".LayerNorm.bias"),
                     static_cast<float>(architecture.layer_norm_eps)};
  };

  Network network{.words = embedding(word_table),
                  .positions = embedding("embeddings.position_embeddings.weight"),
                  .token_types = embedding("embeddings.token_type_embeddings.weight"),
                  .embedding_norm = norm("embeddings"),
                  .pooler = linear("pooler.dense"),
                  .attention_heads = architecture.attention_heads};
  for (int index = 0; index < architecture.layers; ++index) {
    const std::string layer = "encoder.layer." + std::to_string(index) + ".";
    // The key and the value lie right after the query.
    const Linear projections =
        linear(layer + "attention.self.query").outputs(0, std::int64_t{3} * architecture.hidden_size);
    network.layers.push_back({projections, linear(layer + "attention.output.dense"), norm(layer + "attention.output"),
                              linear(layer + "intermediate.dense"), linear(layer + "output.dense"),
                              norm(layer + "output")});
  }
  for (std::size_t head = 0; head < heads; ++head) network.heads.push_back(linear("heads." + std::to_string(head)));
  return network;
}

}  // namespace sweepmap::engine
