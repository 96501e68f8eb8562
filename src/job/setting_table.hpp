// Every setting that a job may hold, with its check: the one place to add another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/settings.hpp"
#include "job/value_check.hpp"

namespace sweepmap {

struct Setting {
  std::string key;  // "optimizer.lr"
  ValueCheck check;
  void (*store)(Settings&, const Json&);
  std::string description;
  bool takes_list = false;
  std::optional<ByName> by_name;

  // What it sets. A fraction and a count of the same rows are one thing, so the later replaces the earlier.
  [[nodiscard]] std::string subject() const;
};

const std::vector<Setting>& setting_table();
const Setting* find_setting(const std::string& key);
// The map of which `key` names one entry, or null.
const Setting* find_map_setting(const std::string& key);
// "optimizer" is, as it holds settings.
bool is_setting_group(const std::string& key);
// "; did you mean ...?", or where to look.
std::string hint_for_setting(const std::string& key);

}  // namespace sweepmap
