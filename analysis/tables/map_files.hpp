// A data map's values for every row, for people's own notebooks.
#pragma once

#include "analysis/dynamics/map_sample.hpp"

namespace sweepmap::analysis {

// The same columns in both. In HDF5 they stand under <dataset>/<epoch>/.
void write_map_files(const fs::path& csv, const fs::path& hdf5, Sweep& sweep, const DataMap& map);

}  // namespace sweepmap::analysis
