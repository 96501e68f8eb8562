// The safetensors format: eight bytes of header length, a JSON header, then the tensors' bytes, little-endian.
#pragma once

#include "model/stored_tensor.hpp"

namespace sweepmap {

// The tensors point into `bytes`, the contents of `path`. Throws InputError.
StoredTensors read_safetensors(std::string_view bytes, const fs::path& path);

}  // namespace sweepmap
