// With NVRTC, which comes with LibTorch. So building needs no nvcc, and no list of GPUs.
#include "engine/backends/gpu/cuda/compile.hpp"

#include <c10/util/Type.h>
#include <nvrtc.h>

#include <array>
#include <memory>
#include <vector>

#include "engine/failures.hpp"

namespace sweepmap::engine {
namespace {

struct Header {
  const char* name;
  const char* text;
};

// NVRTC has no standard library, so the first three stand in for what the kernels use of it.
const std::vector<Header> headers{
    {"bit", R"(#pragma once
      namespace std { template <typename To, typename From> To bit_cast(From x) { To y; memcpy(&y, &x, sizeof y); return y; } })"},
    {"cmath", "namespace std { using ::fabs; using ::sqrt; }"},
    {"cstdint", R"(namespace std {
      using int32_t = int; using int64_t = long;
      using uint16_t = unsigned short; using uint32_t = unsigned; using uint64_t = unsigned long; })"},
#include "kernel_headers.inc"
};

std::string log_of(nvrtcProgram program) {
  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::vector<char> log(size + 1);
  nvrtcGetProgramLog(program, log.data());
  return log.data();
}

}  // namespace

std::string compile_kernel(const std::type_info& kernel, int capability) {
  const std::string name = c10::demangle(kernel.name());
  const std::string source = R"(
    #include "engine/backends/gpu/kernels/layer_kernels.hpp"
    #include "engine/optimizers/fused_kernels.hpp"
    extern "C" __global__ void run(const )" +
                             name + " kernel) { kernel(sweepmap::engine::Team{}); }";
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : headers) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  const auto check = [&](nvrtcResult result) {
    if (result == NVRTC_SUCCESS) return;
    throw FastPathFailed(name + " could not be compiled (" + nvrtcGetErrorString(result) + "): " + log_of(program));
  };
  check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", static_cast<int>(headers.size()), texts.data(),
                           names.data()));
  const std::string target = "--gpu-architecture=sm_" + std::to_string(capability);
  const std::array options{target.c_str(), "--std=c++20", "--device-as-default-execution-space", "--disable-warnings"};
  check(nvrtcCompileProgram(program, options.size(), options.data()));
  std::size_t size = 0;
  check(nvrtcGetCUBINSize(program, &size));
  std::string code(size, '\0');
  check(nvrtcGetCUBIN(program, code.data()));
  return code;
}

}  // namespace sweepmap::engine
