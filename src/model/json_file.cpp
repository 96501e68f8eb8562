#include "model/json_file.hpp"

#include "common/error.hpp"

namespace sweepmap {

nlohmann::json parse_json_object(std::string_view text, const std::filesystem::path& path) {
  // Copying or printing a value recurses, so depth is bounded here, far above that of any model's files.
  const auto limit_depth = [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    if (depth > 64) throw InputError("{}: its JSON is nested too deeply", path.string());
    return true;
  };
  try {
    nlohmann::json json = nlohmann::json::parse(text, limit_depth);
    if (!json.is_object()) throw InputError("{}: expected a JSON object, found {}", path.string(), json.type_name());
    return json;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: not valid JSON: {}", path.string(), error.what());
  }
}

}  // namespace sweepmap
