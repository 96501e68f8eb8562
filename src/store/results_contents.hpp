// What the results files of an output folder link to, without reading any logits.
#pragma once

#include <map>
#include <string>

#include "common/json.hpp"
#include "store/layout.hpp"

namespace sweepmap {

struct ResultsContents {
  std::string job;
  std::map<std::string, Json> specs;          // By the id of each run.
  std::vector<std::string> scorings;          // The runs that scored sets which were added later.
  std::map<std::string, std::string> hashes;  // By the key of each dataset.
};

// Nothing if the file cannot be read, or is not one that a sweep keeps.
std::optional<ResultsContents> read_contents(const fs::path& results);

// Every job's results file, and the earlier ones that are kept beside them.
std::vector<fs::path> results_files_in(const OutputFolder& out);

// Of all those.
std::map<std::string, Json> read_stored_specs(const OutputFolder& out);

}  // namespace sweepmap
