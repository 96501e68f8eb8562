// One table in several Parquet or Arrow files.
#pragma once

#include <string>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

// A folder, or a pattern such as train-*.parquet that some file matches.
bool names_shards(const fs::path& path);

// In the order of their rows. Throws InputError if one is missing, or if they are of several splits.
std::vector<fs::path> find_shards(const fs::path& path);

// For train-00001-of-00003.parquet, 3; for a name with no such numbers, 0.
std::size_t shards_in_all(const fs::path& file);

}  // namespace sweepmap
