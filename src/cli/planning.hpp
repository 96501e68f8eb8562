// The first step of run, plan and submit.
#pragma once

#include "cli/commands.hpp"
#include "plan/plan.hpp"

namespace sweepmap {

// Checks the jobs, their data and their report sections, and prints the warnings.
Plan plan_jobs(const SweepArguments& arguments, Inputs& inputs);

// Throws InputError, with every missing file and model, if there is any.
void require_inputs(const Inputs& inputs);

}  // namespace sweepmap
