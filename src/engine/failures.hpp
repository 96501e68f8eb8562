// The two failures that a run can get round by starting again. After either, the engine must not be used.
#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sweepmap {

// The plain path may still work.
struct FastPathFailed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// LibTorch's messages go on with a stack trace.
inline std::string first_line(const std::exception& error) {
  const std::string_view message = error.what();
  return std::string(message.substr(0, message.find('\n')));
}

// By the message, because LibTorch's two allocators, CUDA and cuBLAS share no type for it. LibTorch asks NVML who
// has the memory, and on a MIG slice, where it may not, throws that failure in place of its own message.
inline bool is_out_of_memory(const std::exception& error) {
  const std::string message = first_line(error);
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr || says("out of memory") ||
         says("can't allocate memory") || says("CUBLAS_STATUS_ALLOC_FAILED") ||
         (says("NVML_SUCCESS ==") && says("CUDACachingAllocator"));
}

}  // namespace sweepmap
