#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/spec.hpp"

namespace sweepmap {

// Byte-level BPE: a word starts as its bytes, and neighbours merge, the lowest rank first and then the leftmost.
class BytePairs {
 public:
  explicit BytePairs(const TokenizerSpec& spec);

  [[nodiscard]] std::vector<TokenId> encode(std::string_view word) const;

 private:
  struct Rule {
    std::size_t rank;
    TokenId result;
  };

  [[nodiscard]] const Rule* rule_for(TokenId left, TokenId right) const;

  std::array<std::optional<TokenId>, 256> byte_ids_;
  std::unordered_map<std::uint64_t, Rule> rules_;
};

}  // namespace sweepmap
