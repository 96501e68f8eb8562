// Reads a setting's value as its check says, and gives editors the schema that says the same.
#pragma once

#include <string>

#include "data/bins.hpp"
#include "job/yaml.hpp"
#include "settings/value_check.hpp"

namespace sweepmap {

class Names;

// Null stands for none.
Json read_value(const ValueCheck& check, const Yaml& value, Names& names);
Json value_schema(const ValueCheck& check);

// For one entry of a setting that takes a map.
std::string read_entry_name(const ValueCheck& check, const Yaml& name, Names& names);
Json read_item(const check::Item& item, const Yaml& value, Names& names);
Json item_schema(const check::Item& item);

// A count, or a list of edges.
Bins read_bins(const Yaml& value);

}  // namespace sweepmap
