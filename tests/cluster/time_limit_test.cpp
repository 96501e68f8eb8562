#include "cluster/scheduling/time_limit.hpp"

#include <gtest/gtest.h>

#include <map>

namespace sweepmap {
namespace {

TEST(Duration, TakesUnitsAndSlurmsForms) {
  const std::map<std::string, double> seconds{
      {"20", 20},     {"0.5s", 0.5}, {"20m", 1200},       {"20 min", 1200}, {"1.5h", 5400},    {"1h30m", 5400},
      {"2d", 172800}, {"5:30", 330}, {"12:00:01", 43201}, {"1-12", 129600}, {"1-0:30", 88200}, {"1-0:0:5", 86405}};
  for (const auto& [text, expected] : seconds) EXPECT_EQ(parse_duration(text), expected) << text;
}

TEST(Duration, RefusesAllElse) {
  for (const char* text : {"", "h", "-5", "5x", "1h30", "1:2:3:4", "1::3", "UNLIMITED", "NOT_SET", "nan"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace sweepmap
