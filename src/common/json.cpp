#include "common/json.hpp"

#include <cmath>
#include <format>

#include "common/strings.hpp"

namespace sweepmap {

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) {
    const double number = value;
    return number == std::floor(number) && std::abs(number) < 1e15 ? std::format("{:.0f}", number) : value.dump();
  }
  if (value.empty()) return "none";
  if (value.is_primitive()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [key, item] : value.items())
    parts.push_back((value.is_object() ? key + "=" : "") + plain_text(item));
  return join(parts, value.is_object() ? " " : "+");
}

}  // namespace sweepmap
