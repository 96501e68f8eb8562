#pragma once

#include "trainer/order.hpp"

namespace sweepmap {

// A run that goes on from a checkpoint still needs the frozen ones, which no checkpoint holds.
enum class StartWeights { all, frozen };

// Sets parameters as the run begins: from the model's files where the spec takes them, else at random.
void set_start_weights(Engine& engine, const Order& order, StartWeights which);

}  // namespace sweepmap
