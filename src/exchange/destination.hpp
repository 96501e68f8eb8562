// Where an export or an import may write. Only --force replaces anything.
#pragma once

#include "common/ownership.hpp"

namespace sweepmap::exchange {

// Throws InputError if something is there, unless `force` is set and it is a file in which no sweep keeps its results.
void require_free_file(const fs::path& path, bool force);

// Throws InputError unless it is absent or empty. What a folder holds is never replaced.
void require_free_folder(const fs::path& path);

}  // namespace sweepmap::exchange
