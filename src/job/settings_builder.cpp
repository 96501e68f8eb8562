#include "job/settings_builder.hpp"

namespace sweepmap {
namespace {

// One value that stands for a map by model is that of every model.
std::map<std::string, Json> entries_of(const Json& value) {
  return (value.is_object() ? value : Json::object({{"default", value}})).get<std::map<std::string, Json>>();
}

// A name and the hub id that it stands for are one model.
const Json& value_for_model(const std::map<std::string, Json>& values, const std::string& key, const Settings& settings,
                            const Sources& sources) {
  if (values.contains(settings.model)) return values.at(settings.model);
  const std::string& hub_id = sources.models.at(settings.model).hub_id;
  for (const auto& [name, value] : values) {
    if (name != "default" && !hub_id.empty() && sources.models.at(name).hub_id == hub_id) return value;
  }
  if (const auto fallback = values.find("default"); fallback != values.end()) return fallback->second;
  throw InputError("{}: {} has no value for {}. Add it, or a default.", settings.where(key), key, settings.model);
}

}  // namespace

void SettingsBuilder::apply(const Assignment& assignment) {
  const Setting* setting = assignment.setting;
  settings_.origins[setting->subject()] = assignment.origin;
  if (!setting->check.takes_map()) {
    setting->store(settings_, assignment.value);
  } else if (assignment.entry.empty()) {
    maps_[setting] = entries_of(assignment.value);
  } else {
    Entries& entries = maps_.try_emplace(setting, entries_of(setting->field.default_value)).first->second;
    entries[assignment.entry] = assignment.value;
  }
}

Settings SettingsBuilder::finish(const Sources& sources) && {
  for (const auto& [setting, entries] : maps_) {
    if (setting->check.shape != ValueCheck::Shape::by_model) {
      setting->store(settings_, entries);
    } else if (!settings_.model.empty() && setting->has_effect(settings_)) {
      setting->store(settings_, value_for_model(entries, setting->key, settings_, sources));
    }
  }
  return std::move(settings_);
}

}  // namespace sweepmap
