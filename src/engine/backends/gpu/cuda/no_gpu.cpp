#include <stdexcept>

#include "engine/backends/gpu/cuda/gpu.hpp"

namespace sweepmap::engine {

bool built_with_cuda() { return false; }

std::optional<Gpu> find_gpu() { return std::nullopt; }

std::unique_ptr<Queue> make_gpu_queue(bool /*deterministic*/) {
  throw std::invalid_argument("the engine was built without CUDA");
}

void launch_on_gpu(const std::type_info& /*kernel*/, const void* /*fields*/, std::int64_t /*teams*/,
                   std::int64_t /*lanes*/) {
  throw std::invalid_argument("the engine was built without CUDA");
}

}  // namespace sweepmap::engine
