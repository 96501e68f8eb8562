// A dataset's overlaps, so that a trainer needs none of its texts. A cache: it can be deleted between sweeps.
#pragma once

#include <vector>

#include "common/files.hpp"
#include "data/overlap.hpp"

namespace sweepmap {

void write_overlap_file(const fs::path& path, const std::vector<Overlap>& overlaps);

// Throws InputError if the file is damaged.
std::vector<Overlap> read_overlap_file(const fs::path& path);

}  // namespace sweepmap
