// Holds rebuilt rows to a known copy that a later NLTK made, and so garbled in a few rows.
#pragma once

#include <vector>

#include "common/files.hpp"
#include "data/paws_qqp/rebuild.hpp"

namespace sweepmap {

// The file is hex digits: the SHA-256 of all labels run together, then for each row the first four of the SHA-256 of
// its id and sentences joined by tabs. Line breaks, and lines that start with #, do not count.
// Returns how many rows have another text. Throws InputError unless the count and every label agree, all such rows
// depend on NLTK's version, and they are at most 3% of the rows.
std::size_t check_fingerprints(const std::vector<RebuiltRow>& rows, const fs::path& file);

}  // namespace sweepmap
