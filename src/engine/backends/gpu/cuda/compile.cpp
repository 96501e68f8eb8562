// With NVRTC, which comes with LibTorch. So building needs no nvcc, and no list of GPUs.
#include "engine/backends/gpu/cuda/compile.hpp"

#include <c10/util/Type.h>
#include <nvrtc.h>

#include <algorithm>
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
    {"cmath", "namespace std { using ::erf; using ::exp; using ::fabs; using ::sqrt; }"},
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

// The newest that NVRTC knows and the card can run.
int target_for(int capability) {
  int count = 0;
  nvrtcGetNumSupportedArchs(&count);
  std::vector<int> known(count);
  nvrtcGetSupportedArchs(known.data());
  std::erase_if(known, [&](int target) { return target > capability; });
  return known.empty() ? capability : std::ranges::max(known);
}

}  // namespace

std::string compile_kernel(const std::type_info& kernel, int capability) {
  const std::string name = c10::demangle(kernel.name());
  std::string source;
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : headers) {
    names.push_back(header.name);
    texts.push_back(header.text);
    source += std::string("#include <") + header.name + ">\n";
  }
  // As a grid constant, a kernel's arrays are not copied for each thread.
  source += "__global__ void run(const __grid_constant__ " + name + " kernel) { kernel(sweepmap::engine::Team{}); }";
  nvrtcProgram program = nullptr;
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  const auto check = [&](nvrtcResult result) {
    if (result == NVRTC_SUCCESS) return;
    throw FastPathFailed(name + " could not be compiled (" + nvrtcGetErrorString(result) + "): " + log_of(program));
  };
  check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", static_cast<int>(headers.size()), texts.data(),
                           names.data()));
  const int known = target_for(capability);
  const bool is_known = known == capability;
  const std::string target =
      std::string("--gpu-architecture=") + (is_known ? "sm_" : "compute_") + std::to_string(known);
  const std::array options{target.c_str(), "--std=c++20", "--device-as-default-execution-space", "--disable-warnings"};
  check(nvrtcCompileProgram(program, options.size(), options.data()));
  std::size_t size = 0;
  check((is_known ? nvrtcGetCUBINSize : nvrtcGetPTXSize)(program, &size));
  std::string code(size, '\0');
  check((is_known ? nvrtcGetCUBIN : nvrtcGetPTX)(program, code.data()));
  return code;
}

}  // namespace sweepmap::engine
