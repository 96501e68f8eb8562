// Tries the fast path against the plain one on the device and the LibTorch at hand, before a run relies on it.
#pragma once

#include "engine/engine.hpp"

namespace sweepmap {

// Random weights, with biases and LayerNorm moved off 0 and 1, where a fault in them would not show, and the inputs
// of a ReLU moved off 0.
void set_trial_weights(Engine& engine);

// Takes engines of its own, with two layers of the model's width and random weights: what is tried is the device's
// kernels, and on trained weights a gradient near zero would be all rounding.
// Its batches have at most so many rows of at most that length, and stay small however large those are.
// Returns the largest error as a share of what is allowed. Throws FastPathFailed, or an error that is_out_of_memory.
double check_fast_path(const EngineSettings& settings, int rows, int longest);

}  // namespace sweepmap
