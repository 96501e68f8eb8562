// Finds what a job says to no effect. Its cells would pass for a treatment, and be none.
#pragma once

#include "job/grid.hpp"
#include "plan/plan.hpp"

namespace sweepmap {

// Throws InputError for a method's setting that has an effect in no run. One that some runs use may be idle in others,
// as a bias model is in the baseline of a sweep over losses.
void refuse_idle_settings(const Job& job, const std::vector<Cell>& grid, Inputs& inputs);

void remark_on_idle_axes(const PlannedJob& job, Inputs& inputs);
void remark_on_idle_row_list(const std::vector<Cell>& cells, Inputs& inputs);

void refuse_idle_bins(const Job& job, const std::vector<Cell>& grid, Inputs& inputs);

}  // namespace sweepmap
