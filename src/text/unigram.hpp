#pragma once

#include <string_view>
#include <vector>

#include "text/spec.hpp"

namespace sweepmap {

// Covers a word with the pieces whose scores have the highest sum. SentencePiece's own search adds floats, and
// `tokenizers` doubles, so the two settle ties such as 00 + 000 against 000 + 00 differently. This follows
// `tokenizers`.
class Unigram {
 public:
  // Keeps a reference to the spec.
  explicit Unigram(const TokenizerSpec& spec);

  [[nodiscard]] std::vector<TokenId> encode(std::string_view word) const;

 private:
  const TokenizerSpec* spec_;
  double unknown_score_ = 0;
  std::size_t longest_piece_ = 0;
};

}  // namespace sweepmap
