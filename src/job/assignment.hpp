#pragma once

#include <string>
#include <vector>

#include "job/setting_table.hpp"

namespace sweepmap {

// One setting and its checked value.
struct Assignment {
  const Setting* setting;
  Json value;
  std::string origin;
};

using Assignments = std::vector<Assignment>;

// What `key: value` sets, for a setting or a group of them. `optimizer: {lr: 1}` is `optimizer.lr: 1`.
Assignments read_assignments(const YamlEntry& entry, Names& names);
// The same for each entry of a map. Refuses to set one thing twice.
Assignments read_assignments(const Yaml& map, Names& names);

}  // namespace sweepmap
