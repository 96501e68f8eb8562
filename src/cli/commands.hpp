// Each command returns the exit status, or throws InputError. Results go to standard output, all else to standard
// error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/sweep_options.hpp"

namespace sweepmap {

// What run, plan and submit share.
struct SweepArguments {
  std::vector<fs::path> jobs;
  fs::path data;
  std::vector<std::string> overrides;
  SweepOptions options;
};

struct RunArguments {
  SweepArguments sweep;
  fs::path exit_file;
};

struct PlanArguments {
  SweepArguments sweep;
  bool json = false;
  bool time = false;
};

struct SubmitArguments {
  SweepArguments sweep;
  fs::path site;
  bool dry_run = false;
};

struct StatusArguments {
  fs::path folder;
  bool json = false;
  bool saved = false;
};

struct ReportArguments {
  fs::path results;
  fs::path job;
  fs::path out;
};

struct InspectArguments {
  std::string dataset;
  fs::path data;
  fs::path job;
  std::string model;
  int max_length = 128;
  bool rows = false;
};

int run_command(const RunArguments& arguments);
int plan_command(const PlanArguments& arguments);
int submit_command(const SubmitArguments& arguments);
int status_command(const StatusArguments& arguments);
int report_command(const ReportArguments& arguments);
int inspect_command(const InspectArguments& arguments);

}  // namespace sweepmap
