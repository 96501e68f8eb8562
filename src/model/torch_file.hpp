// What torch.save writes: since PyTorch 1.6 a zip of a pickle and its storages, and before that these end to end.
#pragma once

#include "model/stored_tensor.hpp"

namespace sweepmap {

// The tensors point into `bytes`, the contents of `path`. Throws InputError for all but a dictionary of tensors.
StoredTensors read_torch_file(std::string_view bytes, const fs::path& path);

}  // namespace sweepmap
