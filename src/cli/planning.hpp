// The first step of run, plan and submit.
#pragma once

#include "cluster/sweep_options.hpp"
#include "plan/plan.hpp"

namespace sweepmap {

// What run, plan and submit share.
struct SweepArguments {
  std::vector<fs::path> jobs;
  fs::path data;
  std::vector<std::string> overrides;
  SweepOptions options;
};

// Checks the jobs, their data and their report sections, and prints the warnings.
Plan plan_jobs(const SweepArguments& arguments, Inputs& inputs);

// Throws InputError, with every missing file and model, if there is any.
void require_inputs(const Inputs& inputs);

}  // namespace sweepmap
