// From path patterns to runs: which file holds which set of which run at which epoch.
#pragma once

#include <map>

#include "common/json.hpp"
#include "common/words.hpp"
#include "exchange/import/import.hpp"

namespace sweepmap::exchange {

struct ImportedFile {
  fs::path path;
  fs::path classes;  // The classes.txt of a Cartography folder, if it has one.
};

struct ImportedRun {
  Json axes;
  std::vector<std::map<int, ImportedFile>> files;  // For each of the request's sets, by epoch from 1.
  bool is_cut_short = false;                       // It ends before another seed of its setting does.
  Words remarks;
};

// In the order of their axes' values. `notes` are on all of them. Throws InputError.
std::vector<ImportedRun> find_runs(const std::vector<ImportedSet>& sets, Words& notes);

// "seed=3"; "the run" if there are no axes.
std::string name_of_run(const ImportedRun& run);

}  // namespace sweepmap::exchange
