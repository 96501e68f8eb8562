// The trained model, as folders that transformers and sweepmap both load.
#pragma once

#include "engine/engine.hpp"
#include "trainer/order.hpp"

namespace sweepmap {

// After each epoch, the last of `epochs`, and before the state lists it.
void keep_weights(const Order& order, const Engine& engine, const std::vector<EpochRecord>& epochs);

}  // namespace sweepmap
