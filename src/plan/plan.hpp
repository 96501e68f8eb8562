// From jobs to the distinct runs that they need. Every mistake shows here, before anything trains.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "job/job.hpp"
#include "plan/cost.hpp"
#include "plan/resolve_run.hpp"

namespace sweepmap {

struct PlannedCell {
  Json axes;
  Roles roles;
  std::string model;
  std::size_t run;  // An index into Plan::runs.
};

struct PlannedJob {
  Job job;
  std::vector<PlannedCell> cells;
  std::map<std::string, LoadedDataset*> datasets;  // By name.
  std::map<std::string, std::set<std::string>>
      remarks;  // On its settings, each with the ids of its runs, or none for all.
};

// Points into the Inputs that it was made from.
struct Plan {
  std::vector<PlannedJob> jobs;
  std::vector<PlannedRun> runs;
  std::vector<Cost> costs;  // Of each run.
};

// Files and models that are missing do not stop it: they are listed in `inputs`.
Plan make_plan(std::vector<Job> jobs, Inputs& inputs);

// "seed=1 remove.by=overlap"
std::string describe_axes(const Json& axes);

}  // namespace sweepmap
