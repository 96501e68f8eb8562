#pragma once

#include "common/files.hpp"
#include "data/dataset.hpp"

namespace sweepmap {

// Rows named in a file, in its order: a row number (from 0) per line, or a table in a dataset's format, with
// a column headed `row` (numbers) or else `id` (the dataset's own ids). A column `dataset` must hold `name`.
Rows read_row_list(const fs::path& path, const Dataset& dataset, std::string_view name);

}  // namespace sweepmap
