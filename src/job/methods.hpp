// A method: a file of settings and stages that a job names in one word. docs/methods.md has an example.
#pragma once

#include "job/job.hpp"

namespace sweepmap {

// Reads the file of each method that the job names. Its stages join the job's as METHOD.STAGE, and a stage of the job
// that has such a name changes that one.
void read_methods(Job& job, Names& names);

}  // namespace sweepmap
