// Every key that declares a dataset. Catalog::set_dataset_key stores them.
#pragma once

#include <string>
#include <vector>

#include "common/json.hpp"
#include "common/words.hpp"

namespace sweepmap {

struct DatasetKey {
  std::string key;
  Json schema;
  std::string description;
};

const std::vector<DatasetKey>& dataset_key_table();
std::vector<std::string> dataset_keys();
// For a key whose values are fixed words.
const Words& dataset_choices(const std::string& key);

}  // namespace sweepmap
