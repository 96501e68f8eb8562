// For sweepmap-arrow alone.
#pragma once

namespace sweepmap {

// Writes the cells on standard input, as arrow_cells.hpp has them, to a Parquet file. Returns the exit status.
int write_parquet(const char* file);

}  // namespace sweepmap
