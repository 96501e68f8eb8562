#include "cluster/slurm/allocation.hpp"

#include <algorithm>

#include "common/child_process.hpp"
#include "common/clock.hpp"
#include "common/strings.hpp"

namespace sweepmap {

std::optional<double> slurm_seconds_left() {
  const std::optional<std::string> job = environment_variable("SLURM_JOB_ID");
  if (!job) return std::nullopt;
  // squeue knows of a limit that was changed after the start. The variable is there from Slurm 23.02.
  const auto lines = output_of({.words = {"squeue", "--noheader", "--format=%e", "--jobs", *job},
                                .log = "/dev/null",
                                .environment = {{"SLURM_TIME_FORMAT", "%s"}}});
  const std::optional<double> end = parse_number(
      trim(lines && lines->size() == 1 ? lines->front() : environment_variable("SLURM_JOB_END_TIME").value_or("")));
  return end ? std::optional(*end - wall_clock()) : std::nullopt;
}

void hide_gpus_not_granted() {
  const auto is_set = [](const char* name) { return environment_variable(name).has_value(); };
  if (!is_set("SLURM_JOB_ID") || is_set("SLURM_JOB_GPUS") || is_set("SLURM_STEP_GPUS")) return;
  ::setenv("CUDA_VISIBLE_DEVICES", "", 0);
}

bool is_earlier_start(const std::string& job) {
  if (job.empty()) return false;
  const std::string earlier = environment_variable("SWEEPMAP_EARLIER_JOBS").value_or("");
  return std::ranges::count(split(earlier, ' '), job) > 0 ||
         (environment_variable("SLURM_RESTART_COUNT") && job == environment_variable("SLURM_JOB_ID"));
}

}  // namespace sweepmap
