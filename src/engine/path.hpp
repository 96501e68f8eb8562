// The two ways to compute the network. They share parameters, dropout masks and the optimiser, and nothing else.
#pragma once

#include <memory>
#include <vector>

#include "engine/batch.hpp"
#include "engine/parameters.hpp"

namespace sweepmap::engine {

class Path {
 public:
  virtual ~Path() = default;

  virtual std::vector<float> hidden_states(const Batch& batch) = 0;
  virtual std::vector<float> predict(const Batch& batch, int head) = 0;
  // Adds the gradient of loss_scale x the rows' cross-entropies to the parameters', and returns the logits.
  virtual std::vector<float> train(const Batch& batch, int head, std::span<const std::int32_t> labels,
                                   float loss_scale) = 0;
};

std::unique_ptr<Path> make_packed_path(const Network& network);
std::unique_ptr<Path> make_padded_path(const Network& network);

}  // namespace sweepmap::engine
