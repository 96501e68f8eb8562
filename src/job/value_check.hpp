// The kinds of value that a setting may take.
#pragma once

#include <functional>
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

namespace check {

ValueCheck named(std::string (Names::*name)(const Yaml&));
ValueCheck integer(std::int64_t least, std::int64_t most = 1'000'000'000);
// `bounds` are in JSON Schema's words, and `range` says the same to a person.
ValueCheck number(const Json& bounds, std::string_view range);
Json share_or_steps(const Yaml& value, Names& names);
ValueCheck choice(const std::vector<std::string>& choices);

ValueCheck or_none(const ValueCheck& check);
ValueCheck list_of(const ValueCheck& check);
ValueCheck map_of(const ByName& by_name);
ValueCheck one_or_map_of(const ByName& by_name);

}  // namespace check
}  // namespace sweepmap
