#pragma once

namespace sweepmap {

// A node's output, by the node's place in its graph.
using Value = int;

}  // namespace sweepmap
