#pragma once

#include <string>
#include <vector>

#include "job/yaml.hpp"
#include "settings/setting_table.hpp"

namespace sweepmap {

class Names;

// One setting and its checked value.
struct Assignment {
  const Setting* setting;
  Json value;
  std::string origin;
  std::string entry;  // If it sets only this entry of a map.

  // "optimizer.lr", "multitask.weights.snli_train"
  [[nodiscard]] std::string key() const { return entry.empty() ? setting->key : setting->key + "." + entry; }
  // The stage that it names, or "".
  [[nodiscard]] std::string stage() const;
  // Whether it decides all that `other` does.
  [[nodiscard]] bool covers(const Assignment& other) const;
  [[nodiscard]] bool overlaps(const Assignment& other) const { return covers(other) || other.covers(*this); }
};

using Assignments = std::vector<Assignment>;

// What `key: value` sets, for a setting or a group of them. `optimizer: {lr: 1}` is `optimizer.lr: 1`.
Assignments read_assignments(const YamlEntry& entry, Names& names);
// The same for each entry of a map. Refuses to set one thing twice.
Assignments read_assignments(const Yaml& map, Names& names);

}  // namespace sweepmap
