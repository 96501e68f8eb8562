// What is refused before any YAML is built: the unreasonable, and marks of a word processor that would pass for text.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace sweepmap {

namespace yaml_limit {
constexpr std::size_t bytes = 4 << 20;
// These count what an alias stands for, each time that it is used.
constexpr std::size_t values = 500'000;
constexpr std::size_t depth = 32;
}  // namespace yaml_limit

struct YamlFault : std::runtime_error {
  YamlFault(int at_line, const std::string& message) : std::runtime_error(message), line(at_line) {}

  int line;  // From 0.
};

// Throws YamlFault. One pass, in which no alias is followed. `is_typed` if a person wrote the text.
void screen_yaml(const std::string& text, bool is_typed);

}  // namespace sweepmap
