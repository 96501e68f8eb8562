#pragma once

#include "plan/inputs.hpp"
#include "settings/settings.hpp"

namespace sweepmap {

// The model itself, unless the job has a template.
const LoadedModel* apply_template(const Settings& settings, const LoadedModel& model, Inputs& inputs);

// Throws InputError if the template has no place for one of the set's texts, or max_length no token for it.
void require_room_for_texts(const Settings& settings, const LoadedModel& model, const std::string& name,
                            const Dataset& dataset);

// For a run that trains on these pairs.
void remark_on_joined_texts(const Settings& settings, const LoadedModel& model, const Dataset& dataset, Inputs& inputs);

}  // namespace sweepmap
