// Gets the datasets and models that the jobs' cells use, and reads each. One that fails does not stop the others.
#pragma once

#include <string>
#include <vector>

#include "job/job.hpp"

namespace sweepmap {

struct ReadyInput {
  std::string name;
  std::string content;  // "2490 rows", "model"
  fs::path place;
};

struct FetchedInputs {
  std::vector<ReadyInput> ready;
  std::vector<std::string> warnings;
  std::vector<std::string> failures;
};

// `data_folder` is empty if none was given. Throws InputError for a mistake in a job, and std::system_error if the
// disk is full.
FetchedInputs fetch_inputs(const std::vector<Job>& jobs, const fs::path& data_folder);

}  // namespace sweepmap
