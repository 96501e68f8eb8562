// The dropout of our own kernels has masks that no other backend draws, so it is checked by itself.
#pragma once

#include <string>
#include <vector>

#include "engine/compute.hpp"

namespace sweepmap::engine {

struct Comparison {
  std::string what;
  std::vector<float> found;
  std::vector<float> expected;
};

// The kernels on the device, forward and back, beside ATen and autograd on the host with the masks drawn there.
std::vector<Comparison> try_fused_dropout(const Compute& compute, int rows, int width);

}  // namespace sweepmap::engine
