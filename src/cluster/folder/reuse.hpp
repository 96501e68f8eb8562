// A run's id covers what it records, but its weights do not depend on that. So a finished run can stand for one that
// differs from it only in the sets that it scores.
#pragma once

#include "cluster/sweep_options.hpp"
#include "plan/plan.hpp"

namespace sweepmap {

// Puts finished runs in the place of planned ones, and adds a run to score each further set at each epoch whose weights
// were kept. Where a run must be trained again all the same, `inputs` is warned of the reason.
void reuse_finished_runs(Plan& plan, const SweepOptions& options, Inputs& inputs);

}  // namespace sweepmap
