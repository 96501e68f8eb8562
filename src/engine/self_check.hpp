// Tries the fast path against the plain one on the device and the LibTorch at hand, before a run relies on it.
#pragma once

#include "engine/engine.hpp"

namespace sweepmap {

// Random weights, with biases and LayerNorm moved off 0 and 1, where a fault in them would not show, and the inputs
// of a ReLU moved off 0.
void set_trial_weights(Engine& engine);

// The softmax ignores what is added to all of a query's scores, so the gradients of these are only rounding.
std::set<std::string> key_biases(const Architecture& architecture);

// Takes engines of its own, with two layers of the model's width and random weights: what is tried is the device's
// kernels, and on trained weights a gradient near zero would be all rounding.
// Returns the largest error as a share of what is allowed. Throws FastPathFailed, or an error that is_out_of_memory.
double check_fast_path(const EngineSettings& settings, int rows, int longest);

}  // namespace sweepmap
