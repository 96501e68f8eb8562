#include "common/foreign_json.hpp"

#include <algorithm>
#include <array>

#include "common/error.hpp"

namespace sweepmap {

int json_depth(std::string_view text) {
  int depth = 0;
  int deepest = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      i += c == '\\';
    } else {
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
      deepest = std::max(deepest, depth);
    }
  }
  return deepest;
}

std::string without_python_numbers(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> replacements{
      {{"NaN", "null"}, {"Infinity", R"("inf")"}, {"-Infinity", R"("-inf")"}}};
  std::string json;
  for (bool is_in_string = false; !text.empty();) {
    const auto* found = std::ranges::find_if(replacements, [&](auto& pair) { return text.starts_with(pair.first); });
    if (!is_in_string && found != replacements.end()) {
      json += found->second;
      text.remove_prefix(found->first.size());
      continue;
    }
    if (text.front() == '"') is_in_string = !is_in_string;
    const std::string_view next = text.substr(0, text.front() == '\\' ? 2 : 1);
    json += next;
    text.remove_prefix(next.size());
  }
  return json;
}

nlohmann::json parse_json_object(std::string_view text, const std::filesystem::path& path) {
  if (json_depth(text) > 64) throw InputError("{}: its JSON is nested too deeply", path.string());
  try {
    nlohmann::json json = nlohmann::json::parse(text);
    if (!json.is_object()) throw InputError("{}: expected a JSON object, found {}", path.string(), json.type_name());
    return json;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: not valid JSON: {}", path.string(), error.what());
  }
}

}  // namespace sweepmap
