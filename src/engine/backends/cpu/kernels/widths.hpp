// For kernels whose tiles must fit the registers, and so are templates on the floats in a vector.
#pragma once

#include <cstdint>
#include <cstring>

namespace sweepmap::engine {

template <std::int64_t Width>
struct Vector {
  using Numbers [[gnu::vector_size(Width * sizeof(float))]] = float;
  Numbers numbers;

  // Neither needs an aligned address.
  [[gnu::always_inline]] void load(const float* from) {
    Numbers loaded;
    std::memcpy(&loaded, from, sizeof loaded);
    numbers = loaded;
  }
  [[gnu::always_inline]] void store(float* to) const {
    const Numbers stored = numbers;
    std::memcpy(to, &stored, sizeof stored);
  }

  [[gnu::always_inline]] void add_multiple(float factor, const Vector& other) { numbers += factor * other.numbers; }
};

inline int widest_vector() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("x86-64-v4")) return 16;
  if (__builtin_cpu_supports("x86-64-v3")) return 8;
#endif
  return 4;
}

#if defined(__x86_64__)
template <typename Kernel>
[[gnu::target("arch=x86-64-v4")]] void run_with_avx512(Kernel kernel) {
  kernel.template run<16>();
}

template <typename Kernel>
[[gnu::target("arch=x86-64-v3")]] void run_with_avx2(Kernel kernel) {
  kernel.template run<8>();
}
#endif

// Calls kernel.run<Width>(), which must be inlined with all that it calls to be compiled for that width.
template <typename Kernel>
void run_with_widest_vectors(Kernel kernel) {
#if defined(__x86_64__)
  if (widest_vector() == 16) return run_with_avx512(kernel);
  if (widest_vector() == 8) return run_with_avx2(kernel);
#endif
  kernel.template run<4>();
}

}  // namespace sweepmap::engine
