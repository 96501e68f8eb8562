#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/added_tokens.hpp"
#include "text/byte_pairs.hpp"
#include "text/normalizer.hpp"
#include "text/spec.hpp"
#include "text/splitter.hpp"
#include "text/unigram.hpp"

namespace sweepmap {

// From one text to its ids, with no token around them.
class TextEncoder {
 public:
  explicit TextEncoder(TokenizerSpec spec);
  TextEncoder(const TextEncoder&) = delete;
  TextEncoder& operator=(const TextEncoder&) = delete;

  // Throws InputError unless the text is valid UTF-8.
  std::vector<TokenId> encode(std::string_view text);

  [[nodiscard]] const TokenizerSpec& spec() const { return spec_; }
  [[nodiscard]] TokenId highest_id() const { return highest_id_; }

 private:
  [[nodiscard]] std::string normalize(std::string_view text) const;
  [[nodiscard]] std::vector<TokenId> pieces_of(std::string_view word) const;
  void add_word(std::string_view word, std::vector<TokenId>& ids);

  TokenizerSpec spec_;
  Normalizer normalizer_;
  Splitter splitter_;
  BytePairs byte_pairs_;
  Unigram unigram_;
  AddedTokenFinder raw_tokens_;
  AddedTokenFinder normalized_tokens_;
  StringMap<std::vector<TokenId>> cache_;
  TokenId highest_id_ = 0;
};

}  // namespace sweepmap
