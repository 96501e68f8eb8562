// Every key that declares a dataset. Catalog::set_dataset_key stores them.
#pragma once

#include <string>
#include <vector>

#include "common/json.hpp"

namespace sweepmap {

struct DatasetKey {
  std::string key;
  Json schema;
  std::string description;
};

const std::vector<DatasetKey>& dataset_key_table();
std::vector<std::string> dataset_keys();

}  // namespace sweepmap
