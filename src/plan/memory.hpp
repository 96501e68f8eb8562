// The most memory that a network takes on its device, from its graph alone. The libraries' own is left out.
#pragma once

#include <cstdint>

#include "engine/compute.hpp"
#include "engine/graph/network.hpp"

namespace sweepmap {

// Rows of one length that are computed at once.
struct BatchShape {
  std::int64_t rows = 0;
  std::int64_t length = 0;

  auto operator<=>(const BatchShape&) const = default;
};

// In bytes.
struct Memory {
  double weights = 0;          // In fp32.
  double rounded_weights = 0;  // In bf16.
  double gradients = 0;
  double moments = 0;
  double activations = 0;

  [[nodiscard]] double total() const { return weights + rounded_weights + gradients + moments + activations; }
};

// `trained` has no rows if the run only scores.
Memory estimate_memory(const Network& network, const Compute& compute, BatchShape trained, BatchShape scored);

}  // namespace sweepmap
