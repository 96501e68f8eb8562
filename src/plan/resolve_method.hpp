// What the settings of a robustness method come to.
#pragma once

#include "plan/resolve_run.hpp"

namespace sweepmap {

// Fills the method of a run that has its training sets, and fits its schedule. `settings` are the effective ones.
// Throws InputError for a combination that makes no sense.
void resolve_method(PlannedRun& run, const Settings& settings, const Roles& roles, const RunContext& context);

}  // namespace sweepmap
