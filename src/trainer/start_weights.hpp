#pragma once

#include "trainer/order.hpp"

namespace sweepmap {

// Sets every parameter as the run begins: from the model's files where the spec takes them, else at random.
void set_start_weights(Engine& engine, const Order& order);

}  // namespace sweepmap
