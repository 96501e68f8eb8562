#pragma once

#include "plan/inputs.hpp"
#include "settings/settings.hpp"
#include "spec/spec.hpp"

namespace sweepmap {

// `target` is the labels of the set trained on, or nothing if the run only evaluates.
ModelSpec resolve_model(const Settings& settings, const LoadedModel& model, const LabelSet* target, Inputs& inputs);

// The classes of a fine-tuned checkpoint that is to be evaluated as it is.
LabelSet checkpoint_classes(const Settings& settings, const LoadedModel& model);

}  // namespace sweepmap
