// What a family writes its forward pass with. A call declares the op's parameters and adds the op to the graph.
// Names are transformers' own, without the family's prefix and without ".weight" or ".bias".
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/graph/network.hpp"

namespace sweepmap {

class Builder {
 public:
  Builder(const Architecture& architecture, const std::vector<int>& head_classes, const std::set<std::string>& frozen)
      : architecture_(architecture), head_classes_(head_classes), frozen_(frozen) {}

  // The table has a row for each of the architecture's words, token types or positions.
  op::Lookup table(const std::string& name, Ids ids, int width);
  Weight relative_bias(const std::string& name, int heads);
  Value embed(const std::vector<op::Lookup>& lookups);

  // Until the next call, what is added belongs to this layer.
  void begin_layer(int layer);
  // `stored_name` is for a layer that checkpoints call something else.
  Value linear(const std::string& name, Value x, int width, const std::optional<std::string>& stored_name = {});
  // Several linear layers of one input and width, with their outputs side by side. They are one matmul.
  Value linears(const std::vector<std::string>& names, Value x, int width);
  // Of queries, keys and values side by side.
  Value attention(Value projections, int heads, double dropout_rate, std::optional<Weight> relative_bias = {});
  Value layer_norm(const std::string& name, Value x);
  Value activate(Activation function, Value x);
  // A site may be used once in a layer, and once outside the layers. Otherwise two dropouts would share their masks.
  Value dropout(Value x, DropoutSite site, double rate);
  Value add(Value residual, Value branch);
  Value first_token(Value x);

  void begin_head(Value hidden_states);
  // A linear layer for each head.
  void classifier(const std::string& stored_name, Value x);

  Network finish() && { return std::move(network_); }

 private:
  Weight declare(ParameterSpec parameter);
  op::Linear declare_linear(const ParameterSpec& module, Value x, int width);
  [[nodiscard]] ParameterSpec module(const std::string& name) const;
  op::Dropout claim(DropoutSite site, double rate);
  Value add_node(Op op, const std::vector<Value>& inputs, std::int64_t width);
  [[nodiscard]] std::int64_t width_of(Value x) const { return network_.graph[x].width; }

  const Architecture& architecture_;
  const std::vector<int>& head_classes_;
  const std::set<std::string>& frozen_;
  Network network_;
  Part part_ = Part::embeddings;
  int layer_ = 0;
  std::set<std::pair<DropoutSite, int>> claimed_sites_;
};

}  // namespace sweepmap
