// What it takes for a run to read a stage's logits, on both sides.
#pragma once

#include "plan/resolve_run.hpp"

namespace sweepmap {

// Has the stage record the rows that the reader's setting `key` needs. What it trains stays the same.
void record_for_reader(Settings& stage, const Settings& reader, const std::string& key, const Sources& sources,
                       Inputs& inputs);

// Throws InputError if the stage has no such epoch, or its classes are not the target's.
Source resolve_reading(const StageEpoch& at, const std::string& where, const PlannedStage& stage,
                       const LoadedDataset& target, const std::string& name);

}  // namespace sweepmap
