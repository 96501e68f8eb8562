#pragma once

#include "plan/inputs.hpp"
#include "settings/settings.hpp"

namespace sweepmap {

// The adapters of a run that trains. Targets that come to the family's default, or to all layers, are written as those.
// Throws InputError if the model can have no such adapters.
Lora resolve_lora(const Settings& settings, const LoadedModel& model);

}  // namespace sweepmap
