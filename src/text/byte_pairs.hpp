#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/spec.hpp"

namespace sweepmap {

// BPE: a word starts as its bytes or its characters, and neighbours merge, the lowest rank first and then the leftmost.
class BytePairs {
 public:
  // Keeps a reference to the spec.
  explicit BytePairs(const TokenizerSpec& spec);

  [[nodiscard]] std::vector<TokenId> encode(std::string_view word) const;

 private:
  struct Rule {
    std::size_t rank;
    TokenId result;
  };

  [[nodiscard]] const Rule* rule_for(TokenId left, TokenId right) const;
  [[nodiscard]] std::optional<TokenId> whole_word(std::string_view word) const;
  [[nodiscard]] std::vector<TokenId> unmerged(std::string_view word) const;

  const TokenizerSpec* spec_;
  std::array<std::string, 256> byte_tokens_;
  std::array<std::optional<TokenId>, 256> byte_ids_;
  std::unordered_map<std::uint64_t, Rule> rules_;
};

// How a vocabulary of characters spells a byte: <0x0A>.
std::string fallback_token(unsigned byte);

}  // namespace sweepmap
