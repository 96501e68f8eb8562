// Which of a dataset's rows each record of a file is of.
#pragma once

#include "outputs/matching.hpp"

namespace sweepmap {

struct Placement {
  Rows rows;  // Of each record.
  std::string how;
};

// Throws InputError rather than guess.
Placement row_of_each_record(const OutputFile& file, const MatchRules& rules);

// Nothing unless the text is a whole number from 0, and under `count`.
std::optional<std::int32_t> index_below(const std::string& text, std::size_t count);

}  // namespace sweepmap
