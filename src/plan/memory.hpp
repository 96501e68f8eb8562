// The most memory that a network takes on its device, from its graph alone. The program's own, and CUDA's, is left out.
#pragma once

#include <set>

#include "engine/compute.hpp"
#include "engine/graph/network.hpp"
#include "plan/batch_shapes.hpp"

namespace sweepmap {

// In bytes.
struct Memory {
  double weights = 0;          // In fp32.
  double rounded_weights = 0;  // In bf16.
  double gradients = 0;
  double moments = 0;
  double activations = 0;

  [[nodiscard]] double total() const { return weights + rounded_weights + gradients + moments + activations; }
};

// `trained` is empty if the run only scores.
Memory estimate_memory(const Network& network, const Compute& compute, const std::set<BatchShape>& trained,
                       const std::set<BatchShape>& scored);

}  // namespace sweepmap
