#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sweepmap {

// The Penn Treebank's tokens of one sentence, exactly as NLTK 3.2.5's word_tokenize gives them: "can't" is "ca" and
// "n't", double quotes become `` and '', and only the last period is split off.
std::vector<std::string> treebank_tokens(std::u32string_view sentence);

}  // namespace sweepmap
