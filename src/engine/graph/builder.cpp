#include "engine/graph/builder.hpp"

#include <algorithm>
#include <stdexcept>

#include "engine/graph/relative_buckets.hpp"

namespace sweepmap {
namespace {

using Initial = ParameterSpec::Initial;

// As transformers initialises them, and as its Trainer decays them: matrices, but not biases and norms.
ParameterSpec member(ParameterSpec module, const std::string& suffix, std::vector<std::int64_t> shape,
                     Initial initial) {
  module.name += suffix;
  module.stored_name += suffix;
  module.shape = std::move(shape);
  module.initial = initial;
  module.decays = initial == Initial::normal;
  return module;
}

}  // namespace

op::Lookup Builder::table(const std::string& name, Ids ids, int width) {
  const Architecture& a = architecture_;
  const int rows = ids == Ids::word ? a.vocabulary_size : ids == Ids::position ? a.max_positions : a.token_types;
  ParameterSpec table = member(module(name), ".weight", {rows, width}, Initial::normal);
  table.is_word_table = ids == Ids::word;
  if (ids == Ids::word || (ids == Ids::position && a.family->positions_follow_padding)) {
    table.padding_row = a.pad_token_id;
  }
  return {declare(table), ids, table.padding_row};
}

Weight Builder::relative_bias(const std::string& name, int heads) {
  ParameterSpec table = member(module(name), ".weight", {relative_buckets, heads}, Initial::normal);
  table.decays = false;  // Trainer spares whatever has "bias" in its name.
  return declare(table);
}

Value Builder::embed(const std::vector<op::Lookup>& lookups) {
  return add_node(op::Embed{lookups}, {}, lookups.front().table.columns);
}

void Builder::begin_layer(int layer) {
  part_ = Part::layers;
  layer_ = layer;
}

Value Builder::linear(const std::string& name, Value x, int width, const std::optional<std::string>& stored_name) {
  ParameterSpec layer = module(name);
  layer.stored_name = stored_name.value_or(layer.stored_name);
  return add_node(declare_linear(layer, x, width), {x}, width);
}

// Parameters lie in memory in the order of their declaration, so these make one matrix and one vector.
Value Builder::linears(const std::vector<std::string>& names, Value x, int width) {
  const auto declare_each = [&](const char* suffix, const std::vector<std::int64_t>& shape, Initial initial) {
    const Weight first = declare(member(module(names.front()), suffix, shape, initial));
    for (std::size_t i = 1; i < names.size(); ++i) {
      const Weight next = declare(member(module(names[i]), suffix, shape, initial));
      if (network_.trains(next) == network_.trains(first)) continue;
      throw std::invalid_argument("'" + names.front() + suffix + "' and '" + names[i] + suffix +
                                  "' are one matmul, so both must train or neither");
    }
    return first;
  };
  op::Linear joined{declare_each(".weight", {width, width_of(x)}, Initial::normal),
                    declare_each(".bias", {width}, Initial::zeros)};
  joined.weight.rows = joined.bias.columns = width * std::ssize(names);
  return add_node(joined, {x}, joined.weight.rows);
}

Value Builder::attention(Value projections, int heads, double dropout_rate, std::optional<Weight> relative_bias) {
  return add_node(op::Attention{heads, claim(DropoutSite::attention, dropout_rate), relative_bias}, {projections},
                  width_of(projections) / 3);
}

Value Builder::layer_norm(const std::string& name, Value x) {
  const op::LayerNorm norm{declare(member(module(name), ".weight", {width_of(x)}, Initial::ones)),
                           declare(member(module(name), ".bias", {width_of(x)}, Initial::zeros)),
                           static_cast<float>(architecture_.layer_norm_eps)};
  return add_node(norm, {x}, width_of(x));
}

Value Builder::activate(Activation function, Value x) { return add_node(op::Activate{function}, {x}, width_of(x)); }

Value Builder::dropout(Value x, DropoutSite site, double rate) {
  const op::Dropout dropout = claim(site, rate);
  return rate == 0 ? x : add_node(dropout, {x}, width_of(x));
}

Value Builder::add(Value residual, Value branch) { return add_node(op::Add{}, {residual, branch}, width_of(residual)); }

Value Builder::first_token(Value x) {
  const Value pooled = add_node(op::FirstToken{}, {x}, width_of(x));
  network_.graph[pooled].rows = RowsOf::sequences;
  return pooled;
}

void Builder::begin_head(Value hidden_states) {
  network_.hidden_states = hidden_states;
  part_ = Part::head;
  layer_ = 0;
}

void Builder::classifier(const std::string& stored_name, Value x) {
  for (int head = 0; head < std::ssize(head_classes_); ++head) {
    ParameterSpec layer = module("heads." + std::to_string(head));
    layer.stored_name = stored_name;
    layer.group = 1 + head;
    network_.logits.push_back(add_node(declare_linear(layer, x, head_classes_[head]), {x}, head_classes_[head]));
  }
}

Weight Builder::declare(ParameterSpec parameter) {
  parameter.trains = !frozen_.contains(parameter.name);
  const Weight weight{.parameter = static_cast<int>(network_.parameters.size()),
                      .rows = parameter.shape.size() == 2 ? parameter.shape.front() : 1,
                      .columns = parameter.shape.back()};
  network_.parameters.push_back(std::move(parameter));
  return weight;
}

op::Linear Builder::declare_linear(const ParameterSpec& module, Value x, int width) {
  return {declare(member(module, ".weight", {width, width_of(x)}, Initial::normal)),
          declare(member(module, ".bias", {width}, Initial::zeros))};
}

ParameterSpec Builder::module(const std::string& name) const {
  return {.name = name,
          .stored_name = part_ == Part::head ? name : architecture_.family->prefix + name,
          .part = part_,
          .layer = layer_};
}

op::Dropout Builder::claim(DropoutSite site, double rate) {
  if (!claimed_sites_.emplace(site, layer_).second) throw std::logic_error("two dropouts of a layer have one site");
  return {site, layer_, rate};
}

Value Builder::add_node(Op op, const std::vector<Value>& inputs, std::int64_t width) {
  Graph& graph = network_.graph;
  const bool needs_gradient =
      std::ranges::any_of(weights_of(op), [&](const Weight& weight) { return network_.trains(weight); }) ||
      std::ranges::any_of(inputs, [&](Value input) { return graph[input].needs_gradient; });
  const RowsOf rows = inputs.empty() ? RowsOf::tokens : graph[inputs.front()].rows;
  graph.push_back({std::move(op), inputs, rows, width, part_, needs_gradient});
  return static_cast<Value>(graph.size() - 1);
}

}  // namespace sweepmap
