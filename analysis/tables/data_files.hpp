// A report's numbers, for programs to read.
#pragma once

#include "analysis/dynamics/data_map.hpp"
#include "analysis/scores/summary.hpp"

namespace sweepmap::analysis {

// A line per cell, epoch, dataset, slice and metric. Only a finished run has a selected epoch.
void write_metrics_csv(const fs::path& path, Sweep& sweep, Scores& scores, const Item& defaults);

// Every statistic of every entry, unrounded, a line each. Shares are fractions, as in metrics.csv.
std::string summary_csv(const Summary& summary, const Item& item);

// The same columns in both. In HDF5 they stand under <dataset>/<epoch>/.
void write_map_files(const fs::path& csv, const fs::path& hdf5, Sweep& sweep, const DataMap& map);

}  // namespace sweepmap::analysis
