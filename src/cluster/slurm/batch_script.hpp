#pragma once

#include <string>
#include <vector>

#include "cluster/slurm/site.hpp"

namespace sweepmap {

struct Submission {
  Site site;
  fs::path out;
  fs::path log_folder;
  std::vector<std::string> arguments;  // Of `sweepmap`, as they would be typed in the working folder.
  int slots_per_rank = 0;
};

// Where the script looks for the count of `run --left-file`.
fs::path left_file(const fs::path& out);

// slurm/template.sbatch, filled in. All but the site's set-up lines stays text, to the shell and to sbatch.
std::string batch_script(const Submission& submission);

}  // namespace sweepmap
