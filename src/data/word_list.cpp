#include "data/word_list.hpp"

#include <algorithm>

#include "common/strings.hpp"
#include "text/basic_tokens.hpp"

namespace sweepmap {

bool WordList::is_in(const Dataset& data, std::size_t row) const {
  const auto has_one = [&](const std::string& text) {
    const Words tokens = basic_tokens(text);
    return std::ranges::any_of(words, [&](const Words& word) { return !std::ranges::search(tokens, word).empty(); });
  };
  return (reads_a && has_one(data.text_a[row])) || (reads_b && has_one(data.text_b[row]));
}

std::optional<WordList> parse_word_list(const std::string& feature, bool has_pairs) {
  // Sagawa et al. (2020) look for these in the hypothesis.
  if (feature == "negation_word") return WordList{!has_pairs, has_pairs, {{"no"}, {"never"}, {"nobody"}, {"nothing"}}};
  const std::size_t open = feature.find('(');
  if (open == std::string::npos || !feature.ends_with(')')) return std::nullopt;
  const std::string_view kind = trim(std::string_view(feature).substr(0, open));
  WordList list{.reads_a = kind == "has" || kind == "has_a",
                .reads_b = has_pairs && (kind == "has" || kind == "has_b")};
  std::string listed = feature.substr(open + 1, feature.size() - open - 2);
  std::ranges::replace_if(listed, [](char c) { return c == ',' || c == '|'; }, ' ');
  for (std::string_view word : split(listed, ' ')) {
    const bool is_quoted = word.size() > 2 && word.find_first_of("\"'") == 0 && word.back() == word.front();
    if (is_quoted) word = word.substr(1, word.size() - 2);
    if (Words tokens = basic_tokens(word); !tokens.empty()) list.words.push_back(std::move(tokens));
  }
  return list.words.empty() || !(list.reads_a || list.reads_b) ? std::nullopt : std::optional(list);
}

}  // namespace sweepmap
