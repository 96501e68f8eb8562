#pragma once

#include <string>
#include <typeinfo>

namespace sweepmap::engine {

// One of our kernels for a compute capability such as 90: machine code or, for a card that NVRTC does not know, PTX
// that the driver finishes. Needs no GPU. Throws FastPathFailed.
std::string compile_kernel(const std::type_info& kernel, int capability);

// The symbol of `run(Kernel)`, by which a profiler, or a stand-in for the driver, can tell the kernels apart.
inline std::string entry_point_of(const std::type_info& kernel) { return std::string("_Z3run") + kernel.name(); }

}  // namespace sweepmap::engine
