// The jobs that come with the program.
#pragma once

#include <string>

#include "common/files.hpp"

namespace sweepmap {

// Throws InputError, with the names that there are, for any other.
fs::path bundled_job(const std::string& name);

// A file stands for itself. A bare name stands for NAME.yaml in the working folder, or else for a bundled job.
fs::path find_job(const fs::path& file_or_name);

}  // namespace sweepmap
