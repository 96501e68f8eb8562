#include "engine/backends/gpu/cuda/gpu.hpp"

#include <ATen/Context.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/CUDAEvent.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAStream.h>

#include <cstdlib>

#include "engine/failures.hpp"

namespace sweepmap::engine {
namespace {

class GpuQueue final : public Queue {
 public:
  explicit GpuQueue(bool deterministic) : deterministic_(deterministic) {}

  void enter() override {
    // Another engine's graphs may still read the generator's seed, which all graphs share.
    if (const auto last = c10::cuda::getCurrentCUDAStream(); last != stream_) last.synchronize();
    c10::cuda::setCurrentCUDAStream(stream_);
    // Strict, because with warnings only, attention's backward pass keeps its atomic adds.
    at::globalContext().setDeterministicAlgorithms(deterministic_, false);
    at::globalContext().setDeterministicFillUninitializedMemory(false);
  }

  Work record(const Work& work) override {
    // What earlier work left in the cache is of no use to a graph, which has a pool of its own.
    stream_.synchronize();
    c10::cuda::CUDACachingAllocator::emptyCache();
    auto graph = std::make_unique<at::cuda::CUDAGraph>();
    try {
      graph->capture_begin(pool_);
      work();
      graph->capture_end();
    } catch (const std::exception& error) {
      // While the stream is recording, freeing pinned memory would end the process.
      cudaGraph_t unfinished = nullptr;
      cudaStreamEndCapture(stream_, &unfinished);
      cudaGetLastError();
      [[maybe_unused]] const auto* half_recorded = graph.release();  // Destroying it may end the process.
      if (is_out_of_memory(error)) throw;
      throw FastPathFailed("a CUDA graph could not be recorded: " + first_line(error));
    }
    return [recorded = std::shared_ptr(std::move(graph))] { recorded->replay(); };
  }

  Work mark() override {
    const auto event = std::make_shared<at::cuda::CUDAEvent>();
    event->record(stream_);
    return [event] { event->synchronize(); };
  }

 private:
  bool deterministic_;
  // Not the default stream, which cannot be recorded.
  c10::cuda::CUDAStream stream_ = c10::cuda::getStreamFromPool(false, 0);
  // Graphs may share it in any order, as none leaves a result there.
  at::cuda::MempoolId_t pool_ = at::cuda::graph_pool_handle();
};

}  // namespace

bool built_with_cuda() { return true; }

std::optional<Gpu> find_gpu() {
  if (c10::cuda::device_count() == 0) return std::nullopt;
  const cudaDeviceProp& properties = *at::cuda::getDeviceProperties(0);
  return Gpu{properties.name, properties.major >= 8};
}

std::unique_ptr<Queue> make_gpu_queue(bool deterministic) {
  // Deterministic matmuls need it, and it must not change once there has been a matmul.
  ::setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", 0);
  at::globalContext().lazyInitDevice(at::kCUDA);
  return std::make_unique<GpuQueue>(deterministic);
}

}  // namespace sweepmap::engine
