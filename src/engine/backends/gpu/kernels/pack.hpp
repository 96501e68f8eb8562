// Numbers as a kernel reads and writes them: several at once, in fp32 or bf16.
#pragma once

#include <bit>
#include <cstdint>

namespace sweepmap::engine {

class Bf16 {
 public:
  Bf16() = default;
  // To the nearest, and between two to the even one.
  explicit Bf16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
    bits_ = is_nan ? 0x7FC0 : static_cast<std::uint16_t>((bits + 0x7FFFU + (bits >> 16 & 1)) >> 16);
  }
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  std::uint16_t bits_;
};

template <typename T, int N>
struct alignas(N * sizeof(T)) [[gnu::may_alias]] Pack {
  T at[N];
};

// This and `store` need an address that is a multiple of N numbers.
template <int N, typename T>
Pack<float, N> load(const T* from) {
  const Pack<T, N> stored = *reinterpret_cast<const Pack<T, N>*>(from);
  Pack<float, N> numbers;
  for (int i = 0; i < N; ++i) numbers.at[i] = static_cast<float>(stored.at[i]);
  return numbers;
}

template <int N, typename T>
void store(T* to, const Pack<float, N>& numbers) {
  Pack<T, N> stored;
  for (int i = 0; i < N; ++i) stored.at[i] = static_cast<T>(numbers.at[i]);
  *reinterpret_cast<Pack<T, N>*>(to) = stored;
}

// Null reads as zeros, and takes nothing.
template <int N, typename T>
Pack<float, N> load_if(const T* from, std::int64_t place) {
  return from != nullptr ? load<N>(from + place) : Pack<float, N>{};
}

template <int N, typename T>
void store_if(T* to, std::int64_t place, const Pack<float, N>& numbers) {
  if (to != nullptr) store(to + place, numbers);
}

// Of so many numbers that lie `stride` apart, from first to last. No load has a branch, so many are under way at once.
template <typename Sum>
Sum strided_sum(const float* numbers, std::int64_t count, std::int64_t stride) {
  constexpr int at_once = 16;
  Sum sum = 0;
  for (std::int64_t first = 0; first < count; first += at_once) {
    float read[at_once];
    for (int i = 0; i < at_once; ++i) read[i] = numbers[(first + i < count ? first + i : first) * stride];
    for (int i = 0; i < at_once; ++i) sum += first + i < count ? read[i] : 0;
  }
  return sum;
}

}  // namespace sweepmap::engine
