// Numbers as files hold them.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

namespace sweepmap {

static_assert(std::endian::native == std::endian::little);

template <typename T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <typename T>
std::string_view bytes_of_one(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline float from_half(std::uint16_t half) {
  const std::uint32_t magnitude = (half & 0x7FFFU) << 13;
  const bool finite = (half & 0x7C00U) != 0x7C00U;
  // The factor moves the exponent from a half's bias to a float's, and is right for subnormal numbers too.
  const float value =
      finite ? std::bit_cast<float>(magnitude) * 0x1p112F : std::bit_cast<float>(magnitude | 0x7F800000U);
  return (half & 0x8000U) != 0 ? -value : value;
}

}  // namespace sweepmap
