// What torch.save's pickle says of a dictionary of tensors. Their numbers are elsewhere in the file, in storages.
#pragma once

#include <functional>

#include "model/pickle.hpp"
#include "model/stored_tensor.hpp"

namespace sweepmap {

using Storages = std::map<std::string, std::string_view, std::less<>>;  // By their keys.

// Throws InputError if the pickle names anything that a dictionary of tensors does not need.
void refuse_foreign_names(const Pickle& pickle, const fs::path& path);
// For each storage that the pickle mentions, the bytes of one of its numbers.
std::map<std::string_view, std::size_t> number_sizes_of(const Pickle& pickle, const fs::path& path);
StoredTensors read_state_dict(const Pickle& pickle, const Storages& storages, const fs::path& path);

}  // namespace sweepmap
