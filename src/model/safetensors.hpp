// The safetensors format: eight bytes of header length, a JSON header, then the tensors' bytes, little-endian.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

struct StoredTensor {
  std::string type;
  std::vector<std::int64_t> shape;
  std::string_view bytes;  // Inside the file, and of the right length if holds_floats().
  fs::path file;

  [[nodiscard]] bool holds_floats() const { return type == "F32" || type == "F16" || type == "BF16"; }
  [[nodiscard]] std::vector<float> floats() const;
};

// Every tensor of a model's folder, under the name it is stored by.
class Safetensors {
 public:
  // From model.safetensors, or the shards that model.safetensors.index.json lists. Throws InputError.
  explicit Safetensors(const fs::path& folder);

  [[nodiscard]] const std::map<std::string, StoredTensor>& tensors() const { return tensors_; }

 private:
  void add_file(const fs::path& path);

  std::vector<MappedFile> files_;
  std::map<std::string, StoredTensor> tensors_;
};

}  // namespace sweepmap
