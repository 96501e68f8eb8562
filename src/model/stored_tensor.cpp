#include "model/stored_tensor.hpp"

#include <bit>
#include <cstring>

#include "common/bytes.hpp"

namespace sweepmap {

std::string_view StoredTensor::ordered_bytes(std::string& scratch) const {
  if (strides.empty()) return bytes;
  std::int64_t count = 1;
  for (const std::int64_t size : shape) count *= size;
  scratch.clear();
  for (std::int64_t number = 0; number < count; ++number) {
    std::int64_t place = 0;
    std::int64_t rest = number;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) place += rest % shape[axis] * strides[axis];
    scratch += bytes.substr(place * bytes_per_float(), bytes_per_float());
  }
  return scratch;
}

std::vector<float> StoredTensor::floats() const {
  std::string scratch;
  const std::string_view ordered = ordered_bytes(scratch);
  std::vector<float> values(ordered.size() / bytes_per_float());
  if (type == "F32") {
    ordered.copy(reinterpret_cast<char*>(values.data()), ordered.size());
    return values;
  }
  const bool is_half = type == "F16";
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, ordered.data() + 2 * i, 2);
    values[i] = is_half ? from_half(bits) : std::bit_cast<float>(std::uint32_t{bits} << 16);
  }
  return values;
}

}  // namespace sweepmap
