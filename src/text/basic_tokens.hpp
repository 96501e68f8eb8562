#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sweepmap {

// BERT's tokens before word pieces: lower-cased, without accents, and each punctuation mark alone.
std::vector<std::string> basic_tokens(std::string_view text);

}  // namespace sweepmap
