#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <new>
#include <string>

#include "engine/failures.hpp"

namespace sweepmap::engine {

// Found by name and not linked, because the same program must start where there is no driver.
template <typename Function, typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  const auto function = reinterpret_cast<Function*>(::dlsym(driver, name));
  const CUresult result = function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (result != CUDA_SUCCESS) throw FastPathFailed(std::string(name) + " gave CUDA's error " + std::to_string(result));
}

}  // namespace sweepmap::engine
