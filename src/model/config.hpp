#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/graph/architecture.hpp"

namespace sweepmap {

struct ModelConfig {
  Architecture architecture;
  std::vector<std::string> class_names;  // id2label in order; empty if the file has none.
};

// Reads a model's config.json. Throws InputError for anything that its family does not declare, and for other families.
ModelConfig read_model_config(const std::filesystem::path& folder);

}  // namespace sweepmap
