#include "cluster/slurm/allocation.hpp"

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

}  // namespace sweepmap
