#include "hub/rate_limit.hpp"

#include <algorithm>

#include "common/strings.hpp"

namespace sweepmap {
namespace {

std::optional<double> limit_parameter(std::string_view limit, std::string_view name) {
  for (const std::string_view parameter : split(limit, ';')) {
    const auto sides = split(parameter, '=');
    if (sides.size() == 2 && trim(sides[0]) == name) return parse_number(trim(sides[1]));
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> seconds_until_reset(std::string_view header) {
  std::optional<double> longest;
  for (const std::string_view limit : split(header, ',')) {
    const std::optional<double> seconds = limit_parameter(limit, "t");
    if (limit_parameter(limit, "r") != 0 || !seconds || *seconds < 0) continue;
    longest = std::max(longest.value_or(0), *seconds);
  }
  return longest;
}

}  // namespace sweepmap
