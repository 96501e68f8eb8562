#include "cluster/scheduling/time_limit.hpp"

#include <algorithm>
#include <map>

#include "common/strings.hpp"

namespace sweepmap {
namespace {

constexpr double minute = 60;
constexpr double hour = 60 * minute;
constexpr double day = 24 * hour;

std::optional<double> parse_count(std::string_view text) {
  const std::optional<double> number = parse_number(trim(text));
  return number && *number >= 0 ? number : std::nullopt;
}

std::optional<double> parse_slurm_duration(std::string_view text) {
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto fields = split(has_days ? text.substr(dash + 1) : text, ':');
  const std::optional<double> days = has_days ? parse_count(text.substr(0, dash)) : 0;
  if (!days || fields.size() > 3) return std::nullopt;
  double seconds = *days * day;
  double unit = has_days || fields.size() == 3 ? hour : minute;
  for (const std::string_view field : fields) {
    const std::optional<double> count = parse_count(field);
    if (!count) return std::nullopt;
    seconds += *count * unit;
    unit /= 60;
  }
  return seconds;
}

}  // namespace

std::optional<double> parse_duration(std::string_view text) {
  if (text.find_first_of(":-") != std::string_view::npos) return parse_slurm_duration(text);
  if (const auto seconds = parse_count(text); seconds || text.empty()) return seconds;
  const std::map<std::string_view, double> units{{"s", 1}, {"m", minute}, {"min", minute}, {"h", hour}, {"d", day}};
  double seconds = 0;
  while (!text.empty()) {
    const std::size_t number_end = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::size_t unit_end = std::min(text.find_first_of("0123456789.", number_end), text.size());
    const std::optional<double> count = parse_count(text.substr(0, number_end));
    const auto unit = units.find(trim(text.substr(number_end, unit_end - number_end)));
    if (!count || unit == units.end()) return std::nullopt;
    seconds += *count * unit->second;
    text.remove_prefix(unit_end);
  }
  return seconds;
}

double seconds_before_stopping(double limit) { return limit - std::min(2 * minute, limit / 10); }

}  // namespace sweepmap
