#pragma once

#include "plan/resolve_run.hpp"

namespace sweepmap {

// What chooses the epoch, and so which weights are kept. Throws InputError if dev cannot give that metric.
void resolve_dev(PlannedRun& run, const Settings& settings, const Roles& roles, const RunContext& context);

}  // namespace sweepmap
