// The ways to compute the network. docs/engine.md sets them side by side.
#pragma once

#include <memory>
#include <vector>

#include "engine/batch.hpp"
#include "engine/parameters.hpp"
#include "engine/queue.hpp"

namespace sweepmap::engine {

class Path {
 public:
  virtual ~Path() = default;

  virtual std::vector<float> hidden_states(const PackedBatch& batch) = 0;
  virtual Future<std::vector<float>> predict(const PackedBatch& batch, int head) = 0;
  // Adds the gradient of loss_scale x the rows' cross-entropies to the parameters'.
  virtual Future<std::vector<float>> train(const PackedBatch& batch, int head, std::span<const std::int32_t> labels,
                                           float loss_scale) = 0;
};

std::unique_ptr<Path> make_packed_path(const Network& network);
std::unique_ptr<Path> make_padded_path(const Network& network, Device device, Queue& queue);
std::unique_ptr<Path> make_bucketed_path(const Parameters& parameters, Queue& queue);

}  // namespace sweepmap::engine
