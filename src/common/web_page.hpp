#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "common/strings.hpp"

namespace sweepmap {

// What a server sends in place of a file when it wants a sign-in, or has only an error to show.
inline bool starts_as_web_page(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  bytes.remove_prefix(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
  const std::string start = lower_case(bytes.substr(0, 16));
  constexpr auto openings = std::to_array<std::string_view>(
      {"<!doctype html", "<html", "<head>", "<body", "<meta ", "<script", "<title>", "<!--", "<?xml"});
  return std::ranges::any_of(openings, [&](std::string_view opening) { return start.starts_with(opening); });
}

}  // namespace sweepmap
