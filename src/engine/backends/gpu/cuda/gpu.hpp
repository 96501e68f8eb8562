// All that needs CUDA's headers. With a LibTorch for the CPU, no_gpu.cpp stands in for the rest of this folder.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <typeinfo>

#include "engine/compute.hpp"
#include "engine/queue.hpp"

namespace sweepmap::engine {

bool built_with_cuda();
// The first that is visible.
std::optional<Gpu> find_gpu();
// It records work as CUDA graphs.
std::unique_ptr<Queue> make_gpu_queue(bool deterministic);
// Runs one of our kernels on the current stream. Its first use compiles it, so must not be recorded.
void launch_on_gpu(const std::type_info& kernel, const void* fields, std::int64_t teams, std::int64_t lanes);

}  // namespace sweepmap::engine
