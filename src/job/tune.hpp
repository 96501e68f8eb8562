// A job's `tune`: axes whose values are tried on each cell's first seed.
#pragma once

#include "job/job.hpp"

namespace sweepmap {

std::vector<Axis> read_tune(const Yaml& section, Names& names);

// A value of a named axis may set what is tuned, and then wins. An axis that always does leaves nothing to tune.
void check_tune_is_not_swept(const Job& job);

}  // namespace sweepmap
