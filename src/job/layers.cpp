#include "job/layers.hpp"

#include <algorithm>

#include "job/settings_builder.hpp"

namespace sweepmap {
namespace {

// These removals need no amount: they take all of their candidates.
bool names_its_rows(const Assignment& assignment) {
  const std::string& key = assignment.setting->key;
  if (key != "remove.by") return key == "remove.rows" && !assignment.value.is_null();
  const auto by = assignment.value.get<RemoveBy>();
  return by == RemoveBy::minority || by == RemoveBy::file;
}

bool is_inheritable(const Assignment& assignment, bool drops_loss, const Layer& stage) {
  static const Words of_loss{"objective.loss", "objective.bias", "objective.teacher", "objective.strength",
                             "objective.anneal"};
  const std::string& key = assignment.setting->key;
  // It would multiply the stage's own amount by the number of values.
  if (key == "subsample.per")
    return stage.find("subsample.count") == nullptr && stage.find("subsample.fraction") == nullptr;
  return assignment.stage().empty() && !key.starts_with("keep.") && !key.starts_with("repeat.") &&
         !(drops_loss && has(of_loss, key));
}

}  // namespace

const Assignment* Layer::find(std::string_view key) const {
  const auto found =
      std::find_if(assignments->rbegin(), assignments->rend(), [&](auto& each) { return each.setting->key == key; });
  return found == assignments->rend() ? nullptr : &*found;
}

const Layer* deciding_layer(const Layers& layers, std::string_view key) {
  const auto found =
      std::find_if(layers.rbegin(), layers.rend(), [&](auto& layer) { return layer.find(key) != nullptr; });
  return found == layers.rend() ? nullptr : &*found;
}

Layers with_method(const Job& job, Layers layers) {
  const Layer* naming = deciding_layer(layers, "method");
  if (naming == nullptr || naming->find("method")->value.is_null()) return layers;
  const Method& method = job.methods.at(naming->find("method")->value);
  const Axis* axis = naming->axis;
  layers.insert(layers.begin() + (naming->assignments == &job.run ? 0 : 1),
                {&method.run, axis, nullptr, Layer::Kind::method});
  layers.insert(layers.begin(), {&method.defaults, axis, nullptr, Layer::Kind::method_defaults});
  return layers;
}

Layers inherited_from(Layers layers, const Layer& asking) {
  using enum Layer::Kind;
  const bool method_asks = asking.kind == method || asking.kind == method_defaults;
  std::erase_if(layers, [&](const Layer& layer) {
    if (method_asks && (layer.kind == method || layer.kind == method_defaults)) return layer.kind == method;
    return layer.kind == tune || layer.kind == stage || (asking.axis != nullptr && layer.axis == asking.axis);
  });
  for (Layer& layer : layers) layer.is_inherited = true;
  return layers;
}

Settings combine(const Job& job, Layers layers, bool drops_loss, const std::string& model_of_stage) {
  if (const Layer* naming = deciding_layer(layers, "recipe");
      naming != nullptr && !naming->find("recipe")->value.is_null()) {
    const Layer recipe{.assignments = &job.recipes.at(naming->find("recipe")->value),
                       .is_inherited = layers.front().is_inherited};
    layers.insert(layers.begin() + (layers.front().kind == Layer::Kind::method_defaults ? 1 : 0), recipe);
  }

  SettingsBuilder builder(job.file);
  bool is_varied = false;  // Past the recipe and `run`.
  bool has_zero_from_run = false;
  bool has_later_removal = false;
  for (const Layer& layer : layers) {
    for (const Assignment& assignment : *layer.assignments) {
      if (layer.is_inherited && !is_inheritable(assignment, drops_loss, layers.back())) continue;
      builder.apply(assignment);
      if (assignment.setting->subject() == "remove.fraction") has_zero_from_run = !is_varied && assignment.value == 0;
      has_later_removal |= is_varied && names_its_rows(assignment);
    }
    is_varied |= layer.assignments == &job.run;
  }
  if (!model_of_stage.empty()) builder.apply({find_setting("model"), model_of_stage, job.file});
  Settings settings = std::move(builder).finish(job.sources);
  if (!model_of_stage.empty()) settings.classes.clear();  // They named those of the stage's own checkpoint.
  // A run that would train its stage on no row only scores that stage.
  const bool has_no_own_rows =
      settings.subsample.amount && settings.subsample.amount->is_zero() && settings.subsample.from.empty();
  if (settings.start_from && has_no_own_rows && !settings.add.dataset.empty() && !settings.add.adds_rows()) {
    settings.epochs = 0;
    settings.record_train = RecordTrain::none;
  }
  // A 0 under `run` says that the baseline removes nothing. It must not turn such a treatment into the baseline.
  if (has_zero_from_run && has_later_removal && settings.remove_by != RemoveBy::overlap &&
      settings.remove_by != RemoveBy::random) {
    settings.remove.amount.reset();
  }
  return settings;
}

}  // namespace sweepmap
