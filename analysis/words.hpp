// Lists of names, kept in the order that they were first met.
#pragma once

#include <string>
#include <vector>

namespace sweepmap::analysis {

using Words = std::vector<std::string>;

bool has(const Words& words, const std::string& word);
// Adds the word if it is new, and gives its place.
std::size_t add_once(Words& words, const std::string& word);
Words operator+(Words first, const Words& second);

// With _ for anything but ASCII letters, digits, _ and -.
std::string safe_file_name(std::string text);

}  // namespace sweepmap::analysis
