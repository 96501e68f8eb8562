#pragma once

#include <string>
#include <typeinfo>

namespace sweepmap::engine {

// One of the kernels in fused/ as machine code, with the entry point `run`, for a compute capability such as 90.
// Needs no GPU. Throws FastPathFailed.
std::string compile_kernel(const std::type_info& kernel, int capability);

}  // namespace sweepmap::engine
