// What a model makes of a set's texts. What it cannot read is refused, and the tables say what it did not see.
#pragma once

#include "plan/resolve_run.hpp"

namespace sweepmap {

// `axes` are the cell's: what they say needs no note. Throws InputError.
// The notes have no full stop, so that the cells that they hold for can follow.
std::vector<TableNote> check_tokens(const Settings& settings, const Roles& roles, const Json& axes,
                                    const PlannedRun& run, const Sources& sources, Inputs& inputs);

}  // namespace sweepmap
