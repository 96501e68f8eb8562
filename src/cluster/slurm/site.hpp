// What a sweep asks of one cluster. docs/clusters.md is the reference.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

struct Site {
  std::vector<std::pair<std::string, std::string>> options;  // For sbatch, without "--". A value may be empty.
  std::vector<std::string> setup;                            // Lines of shell.
  std::vector<std::string> launcher;
  int restarts = 3;
};

Site load_site(const fs::path& file);

}  // namespace sweepmap
