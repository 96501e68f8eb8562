// Lists of names, kept in the order that they were first met.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace sweepmap {

using Words = std::vector<std::string>;

bool has(const Words& words, const std::string& word);
// Adds the word if it is new, and gives its place.
std::size_t add_once(Words& words, const std::string& word);
Words operator+(Words first, const Words& second);

template <typename T>
std::vector<std::string> keys_of(const std::map<std::string, T>& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

// With _ for anything but ASCII letters, digits, _ and -.
std::string safe_file_name(std::string text);

}  // namespace sweepmap
