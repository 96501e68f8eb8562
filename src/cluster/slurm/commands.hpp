// Slurm's programs, as a login node has them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/slurm/site.hpp"

namespace sweepmap {

// The names of the variables that describe a running job, as a pattern for grep -E and std::regex. A job that is
// submitted from within another must not inherit them.
inline constexpr const char* job_variables =
    "^(SLURM_|SLURMD_|SRUN_CPUS_PER_TASK=|PMIX?_[^M]|(CUDA|ROCR)_VISIBLE_DEVICES=|GPU_DEVICE_ORDINAL=)";

struct SlurmAnswer {
  bool is_yes = false;
  std::string text;  // Standard output and error.
};

SlurmAnswer ask_slurm(const std::vector<std::string>& words, const std::string& input = "");

// Takes the variables of the job that this program runs in, if it does, out of its environment.
void leave_enclosing_job();

// Gives the job's id, or nothing if sbatch refuses, having said why on standard error.
std::optional<std::string> submit_script(const std::string& script);

// What `srun --mpi=list` offers; nothing if it cannot be asked.
std::optional<std::vector<std::string>> mpi_plugins();

struct Fault {
  std::string what, remedy;
};

// Why a job that sbatch takes would not start.
std::optional<Fault> find_endless_wait(const Site& site);

// Throws InputError if the site's launcher needs a plugin that this Slurm lacks.
void check_launcher(const Site& site);

}  // namespace sweepmap
