// A site file from what Slurm says of its partitions.
#pragma once

#include <string>

namespace sweepmap {

// With no `partition`, of the default one, or of the first with GPUs if that has none. Throws InputError.
std::string draft_site(const std::string& partition);

}  // namespace sweepmap
