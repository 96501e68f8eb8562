#include "text/word_pieces.hpp"

#include <algorithm>
#include <string>

namespace sweepmap {

std::vector<TokenId> word_pieces(std::string_view word, const Vocabulary& vocabulary, TokenId unknown) {
  constexpr int most_characters = 100;
  if (std::ranges::count_if(word, [](char c) { return (c & 0xC0) != 0x80; }) > most_characters) return {unknown};

  std::vector<TokenId> ids;
  for (std::string_view prefix; !word.empty(); prefix = "##") {
    // Shortening by bytes is safe: no token ends inside a character.
    std::string piece = std::string(prefix).append(word);
    while (piece.size() > prefix.size() && !vocabulary.contains(piece)) piece.pop_back();
    if (piece.size() == prefix.size()) return {unknown};
    ids.push_back(vocabulary.at(piece));
    word.remove_prefix(piece.size() - prefix.size());
  }
  return ids;
}

}  // namespace sweepmap
