// What `start_from` comes to, for the run and for its stage.
#pragma once

#include "plan/resolve_run.hpp"

namespace sweepmap {

// Throws InputError if the stage has no such weights to give.
StartPoint resolve_start(const Settings& settings, const PlannedRun& stage);

// What the stage has to keep for it.
KeptWeights weights_for(const StartPoint& start, const PlannedRun& stage);

// If the stage was trained on rows that a later run is scored on, as if it had never seen them.
void remark_on_seen_rows(const Settings& settings, const Roles& roles, const PlannedRun& run, const PlannedRun& stage,
                         const Sources& sources, Inputs& inputs);

// If a stage's epoch is chosen on a set that a later run has for evaluation.
void remark_on_choice_of_start(const Settings& settings, const Roles& roles, const StartPoint& start,
                               const Sources& sources, Inputs& inputs);

}  // namespace sweepmap
