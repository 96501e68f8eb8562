// What each op computes, in plain ATen and fp32, with autograd for the way back. Every fast form is tested against
// these, and an op that has no fast form runs as these inside the fast step.
#pragma once

#include <functional>
#include <vector>

#include "engine/backends/bucket_inputs.hpp"
#include "engine/parameters.hpp"

namespace sweepmap::engine {

struct ReferenceContext {
  const Parameters& parameters;
  const BucketInputs& inputs;
  bool training = false;
  // If set, dropout has our own masks for this batch. Otherwise it has LibTorch's, as the host could not draw ours
  // fast enough for a GPU.
  const PackedBatch* masks_of = nullptr;
};

// In training, autograd's backward pass from the result adds to the parameters' gradients.
Tensor run_reference(const Node& node, const std::vector<Tensor>& inputs, const ReferenceContext& context);

// One op for a fast backend, cut off from autograd on both sides.
struct ReferenceResult {
  Tensor output;
  // Returns each input's gradient, if it was asked for.
  std::function<std::vector<Tensor>(const Tensor& d_output)> backward;
};

ReferenceResult run_reference_alone(const Node& node, std::vector<Tensor> inputs,
                                    const std::vector<bool>& needs_gradient, const ReferenceContext& context);

}  // namespace sweepmap::engine
