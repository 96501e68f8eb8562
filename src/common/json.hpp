#pragma once

#include <nlohmann/json.hpp>

#include <optional>

// An empty optional is null. The library's own support for this is switched off in version 3.12.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(auto& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
  static void from_json(const auto& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
};

namespace sweepmap {

// Keeps keys in the order that they were added, as a job's axes need.
using Json = nlohmann::ordered_json;

// Never throws on text that is not UTF-8, such as a file name in an error.
inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// A value as a person would write it in a table: overlap, 0.064, snli+qqp, by=overlap count=3, none.
std::string plain_text(const Json& value);

}  // namespace sweepmap
