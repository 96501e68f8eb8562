// What Slurm has granted to the job that this program runs in.
#pragma once

#include <optional>

namespace sweepmap {

// Until the end of the job, if there is one and it has an end.
std::optional<double> slurm_seconds_left();

}  // namespace sweepmap
