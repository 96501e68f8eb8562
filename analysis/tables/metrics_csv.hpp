#pragma once

#include "analysis/scores/scores.hpp"

namespace sweepmap::analysis {

// A line per cell, epoch, dataset, slice and metric. Only a finished run has a selected epoch.
void write_metrics_csv(const fs::path& path, Sweep& sweep, Scores& scores, const Item& defaults);

}  // namespace sweepmap::analysis
