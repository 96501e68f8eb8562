// Whether a run still rests on the weights that it read. Its provenance has their checksum, and the state of the run
// that it read them from has the checksum of those that it kept.
#pragma once

#include "store/run_state.hpp"

namespace sweepmap {

// The id of the run that it started from, or "".
std::string stage_of(const RunState& state);

// Whether the stage has been trained again, to other weights.
bool is_stale(const RunState& state, const RunState& stage);

// The same for a finished run of the folder, anywhere along `chain`: its id, its stage's, and so on down.
bool is_stale_in(const OutputFolder& out, const Words& chain);

constexpr const char* stale_shortcoming = "started from a stage that has since been trained again";

// What a job's results say of runs that --redo would replace.
std::string remark_on_shortcoming(const std::string& shortcoming);

}  // namespace sweepmap
