#include "common/words.hpp"

#include <algorithm>
#include <cctype>

namespace sweepmap {

bool has(const Words& words, const std::string& word) { return std::ranges::find(words, word) != words.end(); }

std::size_t add_once(Words& words, const std::string& word) {
  const std::size_t place = std::ranges::find(words, word) - words.begin();
  if (place == words.size()) words.push_back(word);
  return place;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string safe_file_name(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c > 127 || (std::isalnum(c) == 0 && c != '-'); }, '_');
  return text;
}

}  // namespace sweepmap
