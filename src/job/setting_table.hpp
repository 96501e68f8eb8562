// Every setting that a job may hold, with its check: the one place to add another.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "job/settings.hpp"
#include "job/yaml.hpp"

namespace sweepmap {

class Names;

struct Setting {
  std::string key;  // "optimizer.lr"
  // Checks a value as written. Null stands for none.
  std::function<Json(const Yaml&, Names&)> read;
  void (*store)(Settings&, const Json&);
  bool takes_list = false;

  // What it sets. A fraction and a count of the same rows are one thing, so the later replaces the earlier.
  [[nodiscard]] std::string subject() const;
};

const std::vector<Setting>& setting_table();
const Setting* find_setting(const std::string& key);
// "optimizer" is, as it holds settings.
bool is_setting_group(const std::string& key);
// "; did you mean ...?", or where to look.
std::string hint_for_setting(const std::string& key);

}  // namespace sweepmap
