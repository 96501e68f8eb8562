// What a model's time and disk space follow from. The heads' last layers are left out.
#pragma once

#include <cstdint>

#include "engine/graph/freeze.hpp"
#include "engine/graph/lora.hpp"

namespace sweepmap {

struct ModelSize {
  std::int64_t parameters = 0;  // With the adapters.
  std::int64_t frozen_parameters = 0;
  // For one token, in the matmuls with weights. What is done once for a sequence is left out, as is most of the last
  // layer.
  double forward_flops = 0;
  double backward_flops = 0;
};

ModelSize measure_model(const Architecture& architecture, const Freeze& freeze, const Lora& lora);

}  // namespace sweepmap
