// Hands Vega-Lite specs to vl-convert, through the Python on PATH or in SWEEPMAP_PYTHON. The report works without it.
#pragma once

#include <string>

#include "common/files.hpp"
#include "common/words.hpp"

namespace sweepmap::analysis {

struct Rendering {
  std::string javascript;  // Vega, for the page; empty if vl-convert is missing.
  Words problems;          // Empty if every picture was made.
};

// From each NAME.vl.json in the folder, makes NAME.svg, NAME.pdf and NAME.png. Throws if one cannot be written.
Rendering render(const fs::path& folder, Words names);

}  // namespace sweepmap::analysis
