// The walk through a graph and back that the fast backends share. `T` is a backend's handle on a matrix, which frees
// it with the last copy. The tape keeps no copy longer than it must, so memory goes back as soon as it can, and an op
// that finds itself with the only copy may write over it.
#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "engine/graph/network.hpp"

namespace sweepmap::engine {

// For each input, the sum of its gradients so far, which is empty before the first. Null if it needs no gradient.
template <typename T>
using InputGradients = std::span<T* const>;

// Adds to the gradients of an op's inputs and parameters. It holds what it needs of the forward pass.
template <typename T>
using Backward = std::function<void(T d_output, InputGradients<T> d_inputs)>;

template <typename T>
struct OpResult {
  T output;
  Backward<T> backward;
};

template <typename T>
class Tape {
 public:
  Tape(const Graph& graph, bool training) : graph_(graph), training_(training), backwards_(graph.size()) {}

  // Nothing below the lowest parameter that trains is recorded, so the way back ends there.
  [[nodiscard]] bool records(const Node& node) const { return training_ && node.needs_gradient; }
  [[nodiscard]] std::vector<bool> inputs_need_gradient(const Node& node) const {
    std::vector<bool> needs;
    needs.reserve(node.inputs.size());
    for (const Value input : node.inputs) needs.push_back(records(graph_[input]));
    return needs;
  }

  // Calls `run(node, inputs)` for each node's OpResult. Returns the last node's output.
  template <typename Run>
  T forward(const Run& run) {
    std::vector<int> reads_left = count_readers(graph_);
    std::vector<T> values;
    for (const Node& node : graph_) {
      std::vector<T> inputs;
      inputs.reserve(node.inputs.size());
      for (const Value input : node.inputs) {
        inputs.push_back(--reads_left[input] == 0 ? std::exchange(values[input], {}) : values[input]);
      }
      OpResult<T> result = run(node, std::move(inputs));
      if (records(node)) backwards_[values.size()] = std::move(result.backward);
      values.push_back(std::move(result.output));
    }
    return std::move(values.back());
  }

  void backward(T d_output) {
    std::vector<T> gradients(graph_.size());
    gradients.back() = std::move(d_output);
    for (std::size_t value = graph_.size(); value-- > 0;) {
      if (!records(graph_[value])) continue;
      std::vector<T*> d_inputs;
      for (const Value input : graph_[value].inputs) {
        d_inputs.push_back(records(graph_[input]) ? &gradients[input] : nullptr);
      }
      std::exchange(backwards_[value], {})(std::exchange(gradients[value], {}), d_inputs);
    }
  }

 private:
  const Graph& graph_;
  bool training_;
  std::vector<Backward<T>> backwards_;
};

}  // namespace sweepmap::engine
