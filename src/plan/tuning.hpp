// From the runs of each cell's candidates to what `tune` has to choose.
#pragma once

#include "job/grid.hpp"
#include "plan/plan.hpp"

namespace sweepmap {

// Takes the job's cells with a run for each of their candidates. Of candidates that give one run it keeps the first,
// and a cell that is then left with one is not tuned. Returns the job of the trials, if there are any.
std::optional<PlannedJob> add_tunings(Plan& plan, PlannedJob& job, const std::vector<Cell>& grid);

// Once all jobs are planned.
void mark_conditional_runs(Plan& plan);

}  // namespace sweepmap
