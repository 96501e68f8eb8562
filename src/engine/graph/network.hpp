// A model as its family declares it: the parameters, and the ops that compute with them.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "engine/graph/architecture.hpp"
#include "engine/graph/ops.hpp"

namespace sweepmap {

// `head` is all that follows the last layer. A checkpoint that was never fine-tuned may lack its parameters.
enum class Part { embeddings, layers, head };

struct ParameterSpec {
  enum class Initial { normal, zeros, ones };

  // In the engine. It keys the initial values and the fingerprint of a checkpoint, so it must never change.
  // The last layer of head i is "heads.<i>.weight" and "heads.<i>.bias".
  std::string name;
  std::string stored_name;  // In a checkpoint of transformers' sequence classifier.
  std::vector<std::int64_t> shape;
  Initial initial = Initial::normal;
  bool decays = true;
  bool trains = true;
  Part part = Part::embeddings;
  int layer = 0;                  // In Part::layers.
  int group = 0;                  // 1 + i for the last layer of head i. 0 for what all heads share.
  std::int64_t padding_row = -1;  // Of an embedding: starts at zero and gets no gradient.
  bool is_word_table = false;

  [[nodiscard]] std::int64_t size() const {
    return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  }
};

enum class RowsOf { tokens, sequences };

struct Node {
  Op op;
  std::vector<Value> inputs;
  RowsOf rows = RowsOf::tokens;
  std::int64_t width = 0;
  Part part = Part::embeddings;
  bool needs_gradient = false;  // Whether a parameter that trains lies at or below it.
};

// Each node comes after its inputs.
using Graph = std::vector<Node>;

struct Network {
  std::vector<ParameterSpec> parameters;  // In the order in which checkpoints hold them.
  Graph graph;
  Value hidden_states = 0;
  std::vector<Value> logits;  // Of each head.

  [[nodiscard]] bool trains(const Weight& weight) const { return parameters[weight.parameter].trains; }
};

// `frozen` names the parameters that do not train. Throws std::invalid_argument if the model has none of a name.
Network build_network(const Architecture& architecture, const std::vector<int>& head_classes,
                      const std::set<std::string>& frozen = {});

// The nodes that `output` depends on, ending with its own.
Graph graph_for(const Graph& graph, Value output);
// For each value, how many inputs it is.
std::vector<int> count_readers(const Graph& graph);

}  // namespace sweepmap
