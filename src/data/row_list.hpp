#pragma once

#include "common/files.hpp"
#include "data/dataset.hpp"

namespace sweepmap {

// Rows named in a file, in its order: a row number (from 0) per line, or a table, tab- or comma-separated, whose
// first column is headed `row` (numbers) or `id` (the dataset's own ids).
Rows read_row_list(const fs::path& path, const Dataset& dataset);

}  // namespace sweepmap
