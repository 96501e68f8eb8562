#pragma once

#include <string>

#include "common/json.hpp"

namespace sweepmap {

// "cpu" or "cuda"; empty if the provenance does not say.
std::string device_kind(const Json& provenance);

// How a run departs from an unbroken one on the path that it set out on, as in "fell back on the plain path, in fp32".
// Empty if it does not.
std::string irregularity_in(const Json& provenance);

}  // namespace sweepmap
