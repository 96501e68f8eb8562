#pragma once

#include <cstdint>

#include "plan/resolve_run.hpp"

namespace sweepmap {

// What a whole run takes. Tokens are estimated from a sample.
struct Cost {
  std::int64_t steps = 0;
  double trained_tokens = 0;
  double scored_tokens = 0;
  double flops = 0;  // Of the matmuls, which is what time goes by.
  double logit_bytes = 0;
};

Cost estimate_cost(const PlannedRun& run, Inputs& inputs);

}  // namespace sweepmap
