// The trained models in a run's folder.
#pragma once

#include <map>
#include <string>

#include "store/layout.hpp"

namespace sweepmap {

namespace weights_name {
constexpr const char* best = "best_weights";
constexpr const char* last = "last_weights";
// Within such a folder.
constexpr const char* model = "model.safetensors";
constexpr const char* adapter = "adapter_model.safetensors";  // In its place, if the run has LoRA.
constexpr const char* checksums = "checksums";
constexpr const char* epoch = "epoch";

inline bool holds_tensors(const std::string& file) { return file == model || file == adapter; }

// Where one of the first two names is taken by another epoch.
inline std::string of_epoch(int number) { return std::format("epoch-{}_weights", number); }
}  // namespace weights_name

// The epoch of each, by the name of its folder.
using WeightFolders = std::map<std::string, int>;
WeightFolders find_weight_folders(const RunFolder& folder, int last_epoch);

// Whether a file in such a folder is as the trainer wrote it.
bool is_unchanged_weights_file(const fs::path& file);

}  // namespace sweepmap
