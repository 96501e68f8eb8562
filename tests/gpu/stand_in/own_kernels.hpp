// The engine's own kernels, compiled for the host as NVRTC sees them and run with all their threads.
#pragma once

#include <functional>
#include <string>

namespace sweepmap::stand_in {

struct Launch {
  double bytes;
  std::function<void()> work;  // It has a copy of the kernel's fields.
};

using OwnKernel = Launch (*)(const void* fields, unsigned blocks, unsigned threads);

// By the name of its entry point. Null if it is not listed.
const OwnKernel* find_own_kernel(const std::string& entry_point);

}  // namespace sweepmap::stand_in
