// JSON that other programs wrote, which may be anything.
#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <string_view>

namespace sweepmap {

// How deep its lists and objects lie in each other. Copying or printing a value recurses that far.
int json_depth(std::string_view text);

// Python writes NaN and Infinity, which JSON lacks. They become null, "inf" and "-inf".
std::string without_python_numbers(std::string_view text);

// Throws InputError, naming `path`, unless the text is a JSON object.
nlohmann::json parse_json_object(std::string_view text, const std::filesystem::path& path);

}  // namespace sweepmap
