#pragma once

#include <string>
#include <vector>

#include "cluster/slurm/site.hpp"

namespace sweepmap {

struct Submission {
  Site site;
  fs::path out;
  fs::path log_folder;
  std::vector<std::string> arguments;  // Of `sweepmap run`, as they would be typed in the working folder.
};

// slurm/template.sbatch, filled in. All but the site's set-up lines stays text, to the shell and to sbatch.
std::string batch_script(const Submission& submission);

}  // namespace sweepmap
