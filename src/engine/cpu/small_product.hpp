#pragma once

#include "engine/matrix.hpp"

namespace sweepmap::engine {

// out = a b on this thread, for matrices so small that a library would spend its time setting up.
void multiply_small(Factor a, Matrix b, Matrix out);

}  // namespace sweepmap::engine
