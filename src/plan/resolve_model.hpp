#pragma once

#include <map>
#include <string>

#include "job/names.hpp"
#include "job/settings.hpp"
#include "plan/inputs.hpp"
#include "spec/spec.hpp"

namespace sweepmap {

// `target` is the labels of the set trained on, or nothing if the run only evaluates.
ModelSpec resolve_model(const Settings& settings, const LoadedModel& model, const LabelSet* target, Inputs& inputs);

// The classes of a fine-tuned checkpoint that is to be evaluated as it is.
LabelSet checkpoint_classes(const Settings& settings, const LoadedModel& model);

// The value of a setting that may differ by model. A name and the hub id that it stands for are one model.
int value_for_model(const std::map<std::string, int>& values, const std::string& key, const Settings& settings,
                    const Sources& sources);

}  // namespace sweepmap
