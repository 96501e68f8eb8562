#include "text/basic_tokens.hpp"

#include "text/bert_text.hpp"

namespace sweepmap {

std::vector<std::string> basic_tokens(std::string_view text) {
  const std::string normalized = BertNormalizer{}(text);
  const auto words = bert_words(normalized);
  return {words.begin(), words.end()};
}

}  // namespace sweepmap
