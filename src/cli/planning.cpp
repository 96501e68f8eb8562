#include "cli/planning.hpp"

#include "analysis/report.hpp"
#include "cli/terminal.hpp"
#include "common/strings.hpp"

namespace sweepmap {

Plan plan_jobs(const SweepArguments& arguments, Inputs& inputs) {
  const fs::path& out = arguments.options.out;
  if (fs::exists(out) && !fs::is_directory(out))
    throw InputError("--out {}: that is a file. Name a folder.", out.string());
  if (arguments.options.hang_seconds < 1)
    throw InputError("--hang-after must be at least 1s, or every run would hang.");
  Plan plan = make_plan(load_jobs(arguments.jobs, load_catalog(arguments.data), arguments.overrides), inputs);
  for (const PlannedJob& planned : plan.jobs) {
    std::vector<std::string> axes;
    for (const auto& axis : planned.cells.front().axes.items()) axes.push_back(axis.key());
    if (planned.job.report) analysis::check_report(*planned.job.report, axes, keys_of(planned.job.sources.datasets));
  }
  for (const std::string& warning : inputs.warnings) say("warning: " + warning);
  return plan;
}

void require_inputs(const Inputs& inputs) {
  if (!inputs.missing.empty()) throw InputError("{}", join(inputs.missing, "\n"));
}

}  // namespace sweepmap
