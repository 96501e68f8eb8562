// Every setting that a job may hold, with its check: the one place to add another.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "job/settings.hpp"
#include "job/yaml.hpp"

namespace sweepmap {

class Names;

// What a value may be, said once for both the program and editors.
struct ValueCheck {
  // Reads a value as written. Null stands for none.
  std::function<Json(const Yaml&, Names&)> read;
  Json schema;
};

// Of a setting that is a map by dataset or model. A dotted key sets one entry: multitask.weights.snli_train.
struct ByName {
  std::string (Names::*name)(const Yaml&);
  ValueCheck value;
  void (*store)(Settings&, const std::string& name, const Json&);
};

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
