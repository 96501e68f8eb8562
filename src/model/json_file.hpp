#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <string_view>

namespace sweepmap {

// Throws InputError, naming `path`, unless the text is a JSON object.
nlohmann::json parse_json_object(std::string_view text, const std::filesystem::path& path);

}  // namespace sweepmap
