// The calls of CUDA's driver: LibTorch's for memory that grows in place, and the engine's for its own kernels.
// STAND_IN_FAULT=fixed_memory makes a card without the former, as some virtual ones are.
#include <cuda.h>
#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "tests/gpu/stand_in/card.hpp"
#include "tests/gpu/stand_in/own_kernels.hpp"
#include "tests/gpu/stand_in/streams.hpp"

namespace sweepmap::stand_in {
namespace {

void* address_of(CUdeviceptr address) { return std::bit_cast<void*>(address); }

// Machine code ends with its two tables, and PTX is text.
std::string_view contents_of(const void* image) {
  const auto* bytes = static_cast<const char*>(image);
  if (std::strncmp(bytes, ELFMAG, SELFMAG) != 0) return bytes;
  const auto* header = static_cast<const Elf64_Ehdr*>(image);
  return {bytes, std::max(header->e_shoff, header->e_phoff)};
}

// The driver compiles PTX for any card that is no older than its target.
bool suits_card(std::string_view code) {
  constexpr std::string_view mark = ".target sm_";
  if (code.starts_with(ELFMAG)) return true;
  return code.find(mark) != std::string_view::npos &&
         std::stoi(std::string(code.substr(code.find(mark) + mark.size(), 4))) <= card().capability;
}

CUresult refuse(CUresult result, const std::string& why) {
  std::fprintf(stderr, "stand-in for CUDA: %s\n", why.c_str());
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

// LibTorch asks for many more than it calls.
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult* result) {
  *function = ::dlsym(RTLD_DEFAULT, name);
  if (*function == nullptr) *function = reinterpret_cast<void*>(&std::abort);
  if (result != nullptr) *result = cudaDriverEntryPointSuccess;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* result) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDA_VERSION, flags, result);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned* flags, int* is_active) {
  *flags = 0;
  *is_active = 1;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  static int the_one = 0;
  *context = reinterpret_cast<CUcontext>(&the_one);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  const bool asks_for_growth = attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED;
  *value = asks_for_growth && setting("FAULT") != "fixed_memory" ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr* start, size_t bytes, size_t, CUdeviceptr, unsigned long long) {
  if (setting("FAULT") == "fixed_memory") return refuse(CUDA_ERROR_NOT_SUPPORTED, "memory cannot grow in place");
  *start = std::bit_cast<CUdeviceptr>(reserve_addresses(bytes));
  return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr start, size_t) {
  release_addresses(address_of(start));
  return CUDA_SUCCESS;
}

// A piece of memory is known by its size alone.
CUresult cuMemCreate(CUmemGenericAllocationHandle* piece, size_t bytes, const CUmemAllocationProp*,
                     unsigned long long) {
  *piece = bytes;
  return take_memory(bytes) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle piece) {
  give_memory_back(piece);
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long) {
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr start, size_t bytes, const CUmemAccessDesc*, size_t) {
  set_mapped(address_of(start), bytes, true);
  return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr start, size_t bytes) {
  set_mapped(address_of(start), bytes, false);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (refuse_during_capture("cuModuleLoadData") != cudaSuccess) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (!suits_card(contents_of(image))) return refuse(CUDA_ERROR_INVALID_PTX, "code that the card cannot run");
  *module = reinterpret_cast<CUmodule>(new std::string(contents_of(image)));
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  if (reinterpret_cast<std::string*>(module)->find(name) == std::string::npos) return CUDA_ERROR_NOT_FOUND;
  const OwnKernel* kernel = find_own_kernel(name);
  if (kernel == nullptr) return refuse(CUDA_ERROR_NOT_FOUND, name + std::string(" is not in tests/gpu/kernels.hpp"));
  *function = reinterpret_cast<CUfunction>(const_cast<OwnKernel*>(kernel));
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned rows, unsigned layers, unsigned threads,
                        unsigned thread_rows, unsigned thread_layers, unsigned, CUstream stream, void** arguments,
                        void**) {
  if (!is_valid_launch({blocks, rows, layers}, {threads, thread_rows, thread_layers})) {
    return refuse(CUDA_ERROR_INVALID_VALUE, "a launch of impossible size");
  }
  const auto [bytes, work] = (*reinterpret_cast<OwnKernel*>(function))(arguments[0], blocks, threads);
  submit(stream, {.kernels = 1, .pointwise_bytes = bytes}, work);
  return CUDA_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace sweepmap::stand_in
