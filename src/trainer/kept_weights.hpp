#pragma once

#include "trainer/order.hpp"

namespace sweepmap {

// The encoder, the target's head and the tokenizer, as a model's folder. Other heads go in aux_heads.json there.
void keep_weights(const fs::path& folder, const Engine& engine, const Order& order);

}  // namespace sweepmap
