#include "tests/gpu/stand_in/own_kernels.hpp"

#include <sys/mman.h>

#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <stdexcept>

#include "engine/backends/gpu/cuda/compile.hpp"
#include "tests/gpu/stand_in/card.hpp"
#include "tests/gpu/stand_in/threads.hpp"

// What NVRTC gives a kernel, so that the device's side of the kernels' headers is compiled.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __CUDACC_RTC__
#define __shared__ static
using sweepmap::stand_in::blockDim;
using sweepmap::stand_in::blockIdx;
using sweepmap::stand_in::threadIdx;

inline void __syncthreads() { sweepmap::stand_in::wait_for_block(); }

// The threads take turns, so one may write its next value before another has read this one. Hence two sets.
template <typename T>
T __shfl_xor_sync(unsigned /*mask*/, T value, int distance) {
  static std::array<std::array<T, sweepmap::stand_in::most_threads>, 2> sets;
  auto& values = sets[sweepmap::stand_in::barriers_passed % 2];
  values[threadIdx.x] = value;
  sweepmap::stand_in::wait_for_block();
  return values[threadIdx.x ^ distance];
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#include "tests/gpu/kernels.hpp"

namespace sweepmap::stand_in {
namespace {

bool is_of_host(void* address) {
  constexpr std::uintptr_t page = 4096;
  return ::msync(std::bit_cast<void*>(std::bit_cast<std::uintptr_t>(address) / page * page), 1, MS_ASYNC) == 0;
}

// Any eight bytes that hold an address are taken for a pointer. Stale padding could make a flag look like one.
template <typename Kernel>
Kernel with_shadows(Kernel kernel) {
#ifndef __clang__  // Which only lints this.
  __builtin_clear_padding(&kernel);
#endif
  std::array<void*, sizeof(Kernel) / sizeof(void*)> words{};
  std::memcpy(static_cast<void*>(words.data()), &kernel, sizeof words);  // A cast would not keep the padding.
  for (void*& word : words) {
    void* shadow = shadow_of(word, 0);
    if (shadow != nullptr) {
      word = shadow;
    } else if (word != nullptr && is_of_host(word)) {
      throw std::logic_error("a kernel was given the host's memory");
    }
  }
  return std::bit_cast<Kernel>(words);
}

template <typename Kernel>
Launch launch_of(const void* fields, unsigned blocks, unsigned threads) {
  const Kernel& given = *static_cast<const Kernel*>(fields);
  return {engine::bytes_moved(given, blocks), [given, blocks, threads] {
            run_blocks(blocks, threads, [kernel = with_shadows(given)] { kernel(engine::Team{}); });
          }};
}

}  // namespace

const OwnKernel* find_own_kernel(const std::string& entry_point) {
  static const auto all = [] {
    std::map<std::string, OwnKernel> kernels;
    engine::for_each_kernel(
        [&]<typename Kernel>() { kernels[engine::entry_point_of(typeid(Kernel))] = launch_of<Kernel>; });
    return kernels;
  }();
  const auto found = all.find(entry_point);
  return found == all.end() ? nullptr : &found->second;
}

}  // namespace sweepmap::stand_in
