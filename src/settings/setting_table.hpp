// Every setting that a job may hold. docs/architecture.md says how to add one.
#pragma once

#include <string>
#include <vector>

#include "settings/setting.hpp"

namespace sweepmap {

const std::vector<Setting>& setting_table();
const Setting* find_setting(const std::string& key);
// The map of which `key` names one entry, or null.
const Setting* find_map_setting(const std::string& key);
// "optimizer" is, as it holds settings.
bool is_setting_group(const std::string& key);
// "; did you mean ...?", or where to look.
std::string hint_for_setting(const std::string& key);

}  // namespace sweepmap
