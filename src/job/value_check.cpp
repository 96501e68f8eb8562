#include "job/value_check.hpp"

#include <algorithm>
#include <cmath>

#include "job/names.hpp"
#include "job/schema_parts.hpp"

namespace sweepmap::check {

ValueCheck named(std::string (Names::*name)(const Yaml&)) {
  return {[=](const Yaml& value, Names& names) -> Json { return (names.*name)(value); }, schema::text()};
}

ValueCheck integer(std::int64_t least, std::int64_t most) {
  const auto read = [=](const Yaml& value, Names&) -> Json {
    const std::int64_t number = value.integer();
    if (number < least || number > most)
      value.fail("{} must be from {} to {}, but is {}.", value.name(), least, most, number);
    return number;
  };
  return {read, schema::integer(least, most)};
}

ValueCheck number(const Json& bounds, std::string_view range) {
  const auto read = [=](const Yaml& value, Names&) -> Json {
    const double x = value.number();
    if (x < bounds.value("minimum", -HUGE_VAL) || x <= bounds.value("exclusiveMinimum", -HUGE_VAL) ||
        x > bounds.value("maximum", HUGE_VAL) || x >= bounds.value("exclusiveMaximum", HUGE_VAL)) {
      value.fail("{} must be {}, but is {}.", value.name(), range, value.text());
    }
    return x;
  };
  return {read, schema::number(bounds)};
}

Json share_or_steps(const Yaml& value, Names&) {
  const double number = value.number();
  if (number < 0 || (number >= 1 && (number != std::floor(number) || value.text().ends_with('%')))) {
    value.fail("{} must be a fraction under 1 or a whole number of steps, but is {}.", value.name(), value.text());
  }
  return number;
}

ValueCheck choice(const std::vector<std::string>& choices) {
  return {[=](const Yaml& value, Names&) -> Json { return value.choice(choices); }, schema::choice(choices)};
}

ValueCheck or_none(const ValueCheck& check) {
  const auto read = [=](const Yaml& value, Names& names) {
    return value.is_none() ? Json() : check.read(value, names);
  };
  return {read, schema::or_none(check.schema)};
}

ValueCheck list_of(const ValueCheck& check) {
  const auto read = [=](const Yaml& value, Names& names) {
    Json list = Json::array();
    for (const Yaml& item : value.items()) {
      const Json checked = check.read(item, names);
      if (std::ranges::find(list, checked) != list.end()) item.fail("{} lists '{}' twice.", value.name(), item.text());
      list.push_back(checked);
    }
    return list;
  };
  Json items = schema::list_of(check.schema);
  items["uniqueItems"] = true;
  return {read, items};
}

ValueCheck map_of(const ByName& by_name) {
  const auto read = [=](const Yaml& value, Names& names) {
    Json map = Json::object();
    for (const YamlEntry& entry : value.entries()) {
      map[(names.*by_name.name)(entry.at_key)] = by_name.value.read(entry.value, names);
    }
    return map;
  };
  return {read, schema::map_of(by_name.value.schema)};
}

ValueCheck one_or_map_of(const ByName& by_name) {
  const auto read = [one = by_name.value, map = map_of(by_name)](const Yaml& value, Names& names) {
    return (value.is_map() ? map : one).read(value, names);
  };
  const Json map{{"type", "object"}, {"additionalProperties", by_name.value.schema}};
  return {read, schema::any_of({by_name.value.schema, map})};
}

}  // namespace sweepmap::check
