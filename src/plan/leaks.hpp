// Whether what a run is scored on has reached it through the stages under it.
#pragma once

#include "plan/resolve_run.hpp"

namespace sweepmap {

// Throws InputError if it has through logits that a method reads. Through the weights that the run starts from, which
// may be the very experiment, it is a remark. `runs` are those of the plan.
void check_for_leaks(const Settings& settings, const Roles& roles, const PlannedRun& run,
                     const std::vector<PlannedRun>& runs, const Sources& sources, Inputs& inputs);

}  // namespace sweepmap
