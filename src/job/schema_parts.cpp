#include "job/schema_parts.hpp"

#include <algorithm>
#include <cctype>
#include <format>

#include "common/strings.hpp"

namespace sweepmap::schema {
namespace {

Json matching(const std::string& pattern) { return {{"type", "string"}, {"pattern", "^(" + pattern + ")$"}}; }

// A schema's patterns have no flag for this.
Json in_any_case(const std::vector<std::string>& words) {
  std::string pattern;
  for (const unsigned char c : join(words, "|")) {
    const auto letter = static_cast<char>(c);
    pattern += std::islower(c) != 0 ? std::format("[{}{:c}]", letter, std::toupper(c)) : std::string(1, letter);
  }
  return matching(pattern);
}

}  // namespace

Json text() { return reference("text"); }
Json boolean() { return reference("boolean"); }

Json number(Json bounds) {
  bounds["type"] = "number";
  return any_of({bounds, reference("number_as_text")});
}

Json integer(std::int64_t least, std::int64_t most) {
  return any_of({{{"type", "integer"}, {"minimum", least}, {"maximum", most}}, reference("integer_as_text")});
}

Json choice(const std::vector<std::string>& choices) {
  const Json words = any_of({Json::object({{"enum", choices}}), in_any_case(choices)});
  return std::ranges::count(choices, "none") > 0 ? or_none(words) : words;
}

Json any_of(const std::vector<Json>& alternatives) { return Json::object({{"anyOf", alternatives}}); }
Json or_none(const Json& value) { return any_of({value, reference("none")}); }
Json one_or_more(const Json& item) { return any_of({{{"type", "array"}, {"items", item}, {"minItems", 1}}, item}); }
Json list_of(const Json& item) { return any_of({{{"type", "array"}, {"items", item}}, item, reference("none")}); }
Json map_of(const Json& value) { return or_none({{"type", "object"}, {"additionalProperties", value}}); }

Json object(const Json& properties) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

Json described(Json value, const std::string& description) {
  if (value.contains("$ref")) value = any_of({value});  // Draft 7 ignores what stands beside a reference.
  value["description"] = description;
  return value;
}

Json reference(const std::string& definition) { return Json::object({{"$ref", "#/definitions/" + definition}}); }

Json definitions() {
  Json all;
  all["text"] = {{"type", Json::array({"string", "number", "boolean"})}, {"minLength", 1}};
  all["none"] = any_of({Json::object({{"type", "null"}}), in_any_case({"none"})});
  all["boolean"] =
      any_of({Json::object({{"type", "boolean"}}), in_any_case({"true", "false", "yes", "no", "on", "off", "y", "n"})});
  // YAML 1.1 takes 2e-5 for text.
  all["number_as_text"] = matching(R"(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+| *%)?)");
  all["integer_as_text"] = matching(R"([0-9]+|[0-9]+(\.[0-9]*)?[eE]\+?[0-9]+)");
  return all;
}

}  // namespace sweepmap::schema
