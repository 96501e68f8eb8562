// JSON Schema (draft 7) for what each of Yaml's readers takes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/json.hpp"

namespace sweepmap::schema {

Json text();
Json boolean();
// `bounds` holds minimum, exclusiveMaximum and the like. They do not reach 6.4%, which is a string to a validator.
Json number(Json bounds = Json::object());
Json integer(std::int64_t least, std::int64_t most);
Json choice(const std::vector<std::string>& choices);

Json any_of(const std::vector<Json>& alternatives);
Json or_none(const Json& value);
// A list that is not empty, or a single value.
Json one_or_more(const Json& item);
// The same, an empty list, or none.
Json list_of(const Json& item);
Json map_of(const Json& value);
// A map with no other keys.
Json object(const Json& properties);

Json described(Json value, const std::string& description);
Json reference(const std::string& definition);

// What the parts above refer to.
Json definitions();

}  // namespace sweepmap::schema
