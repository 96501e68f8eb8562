// A tensor where it lies in a checkpoint's file.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

struct StoredTensor {
  std::string type;  // As safetensors names it.
  std::vector<std::int64_t> shape;
  std::string_view bytes;  // Inside the file. If holds_floats(), just those that the shape and strides reach.
  fs::path file;
  std::vector<std::int64_t> strides;  // In numbers. Empty if the numbers lie in order.

  [[nodiscard]] bool holds_floats() const { return type == "F32" || type == "F16" || type == "BF16"; }
  [[nodiscard]] std::int64_t bytes_per_float() const { return type == "F32" ? 4 : 2; }
  // The numbers in order, as safetensors would hold them. They are copied to `scratch` only if they must be.
  [[nodiscard]] std::string_view ordered_bytes(std::string& scratch) const;
  [[nodiscard]] std::vector<float> floats() const;
};

using StoredTensors = std::map<std::string, StoredTensor>;

}  // namespace sweepmap
