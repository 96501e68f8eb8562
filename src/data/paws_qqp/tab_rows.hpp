#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

// Reads a tab-separated file as Python's csv module does, which the authors of PAWS-QQP used. Unlike TableReader, it
// guesses nothing and takes any quotes. `take` gets the fields of each row after the header.
// Throws InputError for another header or number of fields, and adds the file and line to one that `take` throws.
void read_tab_rows(const fs::path& file, const std::vector<std::string>& header,
                   const std::function<void(const std::vector<std::string>&)>& take);

}  // namespace sweepmap
