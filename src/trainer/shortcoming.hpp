// Why a finished run is not what would be trained now. Each gives "" if it is.
#pragma once

#include "spec/spec.hpp"
#include "store/run_state.hpp"

namespace sweepmap {

// In what computed its logits: "trained on another device".
std::string difference_from_job(const RunState& state, const RunOptions& options);

// That, a fall back or a change of path as it ran, or weights that it lacks. --redo trains such a run again.
std::string shortcoming(const RunFolder& folder, const RunState& state, const RunOptions& options);

}  // namespace sweepmap
