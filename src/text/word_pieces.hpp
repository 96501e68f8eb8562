#pragma once

#include <string_view>
#include <vector>

#include "text/spec.hpp"

namespace sweepmap {

// Covers a word from the left with the longest pieces there are; if that fails, the whole word is `unknown`.
std::vector<TokenId> word_pieces(std::string_view word, const Vocabulary& vocabulary, TokenId unknown);

}  // namespace sweepmap
