// The calls of CUDA's runtime that LibTorch makes about the card, its memory and LibTorch's own kernels. Those kernels
// are checked and counted here, and aten_ops.cpp computes their numbers. Copies are left to it too.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "tests/gpu/stand_in/card.hpp"
#include "tests/gpu/stand_in/streams.hpp"

namespace sweepmap::stand_in {
namespace {

constexpr int default_shared_bytes = 48 << 10;

// What a kernel has asked for beyond the default.
std::map<const void*, int> shared_bytes_of;

std::map<const char*, std::size_t>& pinned_blocks() {
  static auto* const all = new std::map<const char*, std::size_t>;
  return *all;
}

bool is_pinned(const void* address) {
  const auto after = pinned_blocks().upper_bound(static_cast<const char*>(address));
  return after != pinned_blocks().begin() && address < std::prev(after)->first + std::prev(after)->second;
}

// Between the two calls that nvcc makes of `kernel<<<...>>>()`.
thread_local cudaLaunchConfig_t pending_launch;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name, bugprone-reserved-*)
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  *count = visible != nullptr && *visible == '\0' ? 0 : 1;
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice, "no such card");
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  cudaDeviceProp& p = *properties = {};
  std::snprintf(p.name, sizeof p.name, "stand-in for sm_%d", card().capability);
  p.major = card().capability / 10;
  p.minor = card().capability % 10;
  p.totalGlobalMem = card().bytes;
  p.multiProcessorCount = card().multiprocessors;
  p.warpSize = 32;
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = 1024;
  p.maxThreadsDim[2] = 64;
  p.maxThreadsPerMultiProcessor = 2048;
  p.maxBlocksPerMultiProcessor = 32;
  p.maxGridSize[0] = 0x7FFFFFFF;
  p.maxGridSize[1] = p.maxGridSize[2] = 0xFFFF;
  p.sharedMemPerBlock = default_shared_bytes;
  p.sharedMemPerBlockOptin = card().shared_bytes;
  p.sharedMemPerMultiprocessor = card().shared_bytes + 1024;
  p.regsPerBlock = p.regsPerMultiprocessor = 1 << 16;
  p.l2CacheSize = 50 << 20;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp p;
  cudaGetDeviceProperties(&p, device);
  const std::map<cudaDeviceAttr, std::size_t> known{
      {cudaDevAttrComputeCapabilityMajor, p.major},
      {cudaDevAttrComputeCapabilityMinor, p.minor},
      {cudaDevAttrMaxGridDimX, p.maxGridSize[0]},
      {cudaDevAttrMaxSharedMemoryPerBlock, p.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor},
      {cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock},
      {cudaDevAttrMultiProcessorCount, p.multiProcessorCount},
      {cudaDevAttrWarpSize, p.warpSize}};
  if (!known.contains(attribute)) return fail(cudaErrorInvalidValue, "no attribute " + std::to_string(attribute));
  *value = static_cast<int>(known.at(attribute));
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** start, size_t bytes) {
  if (const cudaError_t error = refuse_during_capture("cudaMalloc")) return error;
  if (!take_memory(bytes)) return fail(cudaErrorMemoryAllocation, "the card is full");
  set_mapped(*start = reserve_addresses(bytes), bytes, true);
  return cudaSuccess;
}

cudaError_t cudaFree(void* start) {
  if (const cudaError_t error = refuse_during_capture("cudaFree")) return error;
  if (start != nullptr) give_memory_back(release_addresses(start));
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = free_memory();
  *total = card().bytes;
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** start, size_t bytes, unsigned) {
  if (const cudaError_t error = refuse_during_capture("cudaHostAlloc")) return error;
  *start = new char[bytes];
  pinned_blocks()[static_cast<char*>(*start)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* start) {
  if (const cudaError_t error = refuse_during_capture("cudaFreeHost")) return error;
  pinned_blocks().erase(static_cast<char*>(start));
  delete[] static_cast<char*>(start);
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  *attributes = {.type = is_pinned(address) ? cudaMemoryTypeHost : cudaMemoryTypeUnregistered};
  if (shadow_of(address) != nullptr) attributes->type = cudaMemoryTypeDevice;
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  if (bytes == 0) return cudaSuccess;
  const bool to_card = shadow_of(to, bytes) != nullptr;
  const bool from_card = shadow_of(from, bytes) != nullptr;
  if (to_card != (kind != cudaMemcpyDeviceToHost) || from_card != (kind != cudaMemcpyHostToDevice)) {
    return fail(cudaErrorInvalidValue, "a copy outside its allocation, or in the wrong direction");
  }
  // Real CUDA records such a copy, and each replay then takes whatever the host has put at that address since.
  if (is_capturing(stream) && to_card != from_card) {
    return ruin_capture(cudaErrorStreamCaptureUnsupported, "a copy from or to the host during a capture");
  }
  if (!to_card) std::memset(to, 0, bytes);
  submit(stream, {.kernels = 1});
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* start, int, size_t bytes, cudaStream_t stream) {
  if (bytes == 0) return cudaSuccess;
  if (shadow_of(start, bytes) == nullptr) return fail(cudaErrorInvalidValue, "a memset outside its allocation");
  submit(stream, {.kernels = 1});
  return cudaSuccess;
}

void** __cudaRegisterFatBinary(void*) {
  static void* handle = nullptr;
  return &handle;
}

void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
void __cudaRegisterFunction(void**, const char*, char*, const char*, int, void*, void*, void*, void*, int*) {}
void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int) {}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  pending_launch = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  *grid = pending_launch.gridDim;
  *block = pending_launch.blockDim;
  *shared_bytes = pending_launch.dynamicSmemBytes;
  *stream = pending_launch.stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void**, size_t shared_bytes,
                             cudaStream_t stream) {
  if (!is_valid_launch(grid, block)) return fail(cudaErrorInvalidConfiguration, "a launch of impossible size");
  if (shared_bytes > static_cast<size_t>(std::max(default_shared_bytes, shared_bytes_of[kernel]))) {
    return fail(cudaErrorInvalidValue, "a launch with more shared memory than its kernel asked for");
  }
  submit(stream, {.kernels = 1});
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel, void** arguments) {
  return cudaLaunchKernel(kernel, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes,
                          launch->stream);
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (value > card().shared_bytes) return fail(cudaErrorInvalidValue, "the card has too little shared memory");
  shared_bytes_of[kernel] = value;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  *attributes = {
      .maxThreadsPerBlock = 1024, .numRegs = 32, .ptxVersion = card().capability, .binaryVersion = card().capability};
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int, size_t, unsigned) {
  *blocks = 2;
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name, bugprone-reserved-*)

}  // namespace sweepmap::stand_in
