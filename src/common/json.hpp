#pragma once

#include <nlohmann/json.hpp>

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
