// From jobs to the distinct runs that they need. Every mistake shows here, before anything trains.
#pragma once

#include <functional>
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
  std::size_t run = 0;                  // An index into Plan::runs. If it is tuned, the first candidate's.
  std::string stage;                    // Its name, if this is a stage.
  std::optional<std::size_t> tuning;    // An index into Plan::tunings.
  std::vector<std::size_t> candidates;  // Then the run of each.
  std::string dev;                      // Its dev key, or "".
  std::vector<std::string> settings;  // As JSON, those that are not at their defaults: its own, then each candidate's.

  // "seed=1 remove.by=overlap", "stage first seed=1"
  [[nodiscard]] std::string name() const;
};

// The choice that the seeds of one cell share.
struct Tuning {
  Json axes;                 // Of the cell with the first seed.
  std::string dev;           // A dev key.
  std::vector<Json> values;  // This and the next two are by candidate.
  std::vector<std::size_t> trials;
  std::vector<std::vector<std::size_t>> other_seeds;
};

struct PlannedJob {
  Job job;
  std::vector<PlannedCell> cells;
  std::vector<PlannedCell> stages;                 // One for each distinct run.
  bool holds_trials = false;                       // Of the job before it, for their own results and report.
  std::map<std::string, LoadedDataset*> datasets;  // By name.
  std::shared_ptr<JobFeatures> features;
  std::map<TableNote, std::set<std::string>> remarks;  // Each with the ids of its runs, or none for all.

  [[nodiscard]] std::vector<std::reference_wrapper<const PlannedCell>> cells_and_stages() const;
};

// Points into the Inputs that it was made from.
struct Plan {
  std::vector<PlannedJob> jobs;
  std::vector<PlannedRun> runs;
  std::vector<Tuning> tunings;
  std::vector<Cost> costs;  // Of each run.
};

// Files and models that are missing do not stop it: they are listed in `inputs`.
Plan make_plan(std::vector<Job> jobs, Inputs& inputs);

// "seed=1 remove.by=overlap"
std::string describe_axes(const Json& axes);

}  // namespace sweepmap
