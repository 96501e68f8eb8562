// What `start_from` comes to, for the run and for its stage.
#pragma once

#include "plan/resolve_run.hpp"

namespace sweepmap {

// Throws InputError if the stage has no such epoch.
void check_epoch_of_stage(const StageEpoch& at, const std::string& where, const PlannedStage& stage);

// Throws InputError if the stage has no such weights to give.
StartPoint resolve_start(const Settings& settings, const PlannedStage& stage);

// What the stage has to keep for it.
KeptWeights weights_for(const StartPoint& start, const PlannedRun& stage);

}  // namespace sweepmap
