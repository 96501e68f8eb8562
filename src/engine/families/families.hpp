#pragma once

#include <span>
#include <string_view>

#include "engine/graph/family.hpp"

namespace sweepmap {

std::span<const Family> all_families();
// Null for a `model_type` that sweepmap does not run.
const Family* find_family(std::string_view model_type);
// Throws std::invalid_argument for such a one.
const Family& family_named(std::string_view model_type);

}  // namespace sweepmap
