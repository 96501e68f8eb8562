#include "job/assignment.hpp"

#include <algorithm>

namespace sweepmap {
namespace {

void add(Assignments& assignments, const std::string& key, const YamlEntry& entry, Names& names) {
  if (const Setting* setting = find_setting(key)) {
    if (entry.value.is_list() && !setting->takes_list) {
      entry.value.fail("{} takes one value here. To try several, list them under sweep.", key);
    }
    for (const Assignment& earlier : assignments) {
      if (earlier.setting->subject() != setting->subject()) continue;
      entry.at_key.fail("{} is already decided by {} at {}. Keep one.", key, earlier.setting->key, earlier.origin);
    }
    assignments.push_back({setting, setting->read(entry.value.named(key), names), entry.value.where()});
  } else if (entry.value.is_map() && (is_setting_group(key) || key.find('.') == std::string::npos)) {
    // A misspelt group is entered too, so that the hint can name the whole setting.
    const auto inner = entry.value.entries();
    if (inner.empty() && !is_setting_group(key))
      entry.at_key.fail("unknown setting '{}'{}", key, hint_for_setting(key));
    for (const YamlEntry& member : inner) add(assignments, key + "." + member.key, member, names);
  } else if (is_setting_group(key)) {
    const auto member = std::ranges::find_if(setting_table(), [&](auto& s) { return s.key.starts_with(key + "."); });
    entry.at_key.fail("{} is a group of settings. Name one of them, such as {}.", key, member->key);
  } else {
    entry.at_key.fail("unknown setting '{}'{}", key, hint_for_setting(key));
  }
}

}  // namespace

Assignments read_assignments(const YamlEntry& entry, Names& names) {
  Assignments assignments;
  add(assignments, entry.key, entry, names);
  return assignments;
}

Assignments read_assignments(const Yaml& map, Names& names) {
  Assignments assignments;
  for (const YamlEntry& entry : map.entries()) add(assignments, entry.key, entry, names);
  return assignments;
}

}  // namespace sweepmap
