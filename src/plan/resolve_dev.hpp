// What a run's dev set is for: choosing the epoch, and telling other sets from it.
#pragma once

#include "plan/resolve_run.hpp"

namespace sweepmap {

// What chooses the epoch, and so which weights are kept. Throws InputError if dev cannot give that metric.
void resolve_dev(PlannedRun& run, const Settings& settings, const Roles& roles, const RunContext& context);

// Whether an entry has a metric that needs no labels.
bool detects_foreign_sets(const std::optional<Yaml>& report);

}  // namespace sweepmap
