// Makes a wide table fit a window or a page.
#pragma once

#include "analysis/tables/table.hpp"

namespace sweepmap::analysis {

// Tables of about that many letters a line at most, each with the text columns. A mean stays with what is said of it,
// and so do the columns under one top heading, if they fit.
std::vector<Table> split_by_width(const Table& table, std::size_t letters);

// For the terminal and for LaTeX: the table itself if it is narrow. Else what is said of a mean goes under it, and
// what is still too wide is split.
std::vector<Table> blocks_of(const Table& table);

}  // namespace sweepmap::analysis
