// The words of a job's `report:` section, for its checks and its JSON Schema alike.
#pragma once

#include "common/json.hpp"
#include "common/words.hpp"

namespace sweepmap::analysis {

// In the order of Kind.
const Words& report_kinds();
// Of one of those, or of "defaults".
Words keys_of_kind(const std::string& kind);
// For a key whose values are fixed words.
const Words& choices_of(std::string_view key);

Json report_schema();

}  // namespace sweepmap::analysis
