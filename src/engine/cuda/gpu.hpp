// All that needs CUDA's headers. CMake picks gpu.cpp or, with a LibTorch for the CPU, no_gpu.cpp.
#pragma once

#include <memory>
#include <optional>

#include "engine/compute.hpp"
#include "engine/queue.hpp"

namespace sweepmap::engine {

bool built_with_cuda();
// The first that is visible.
std::optional<Gpu> find_gpu();
// A stream of its own, which records work as CUDA graphs.
std::unique_ptr<Queue> make_gpu_queue(bool deterministic);

}  // namespace sweepmap::engine
