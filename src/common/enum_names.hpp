// An enum gets its words, in job files and in JSON, from a function `enum_names` declared beside it.
#pragma once

#include <format>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "common/strings.hpp"

namespace sweepmap {

template <typename Enum>
struct EnumName {
  Enum value;
  const char* name;
};

template <typename Enum>
using EnumNames = std::vector<EnumName<Enum>>;

template <typename T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) { enum_names(value); };

template <NamedEnum Enum>
std::vector<std::string> names_of() {
  std::vector<std::string> names;
  for (const auto& entry : enum_names(Enum{})) names.emplace_back(entry.name);
  return names;
}

template <NamedEnum Enum>
std::string name_of(Enum value) {
  for (const auto& entry : enum_names(value)) {
    if (entry.value == value) return entry.name;
  }
  throw std::logic_error(std::format("value {} of [{}] has no name", static_cast<int>(value), join(names_of<Enum>())));
}

}  // namespace sweepmap

// The library's own macro for this reads an unknown word as the first value.
template <sweepmap::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum> {
  static void to_json(sweepmap::Json& json, Enum value) { json = sweepmap::name_of<Enum>(value); }
  static void from_json(const sweepmap::Json& json, Enum& value) {
    for (const auto& entry : enum_names(Enum{})) {
      if (json != entry.name) continue;
      value = entry.value;
      return;
    }
    const std::string expected = sweepmap::join(sweepmap::names_of<Enum>());
    throw sweepmap::Json::type_error::create(
        302, std::format("{} is not one of {}", sweepmap::json_text(json), expected), &json);
  }
};
