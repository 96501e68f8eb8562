#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "text/spec.hpp"

namespace sweepmap {

// Plain text, which may be empty, and the added token that ends it, if one does.
struct Segment {
  std::string_view text;
  std::optional<TokenId> token;
};

// Finds added tokens in a text: the leftmost first, and of those the longest.
class AddedTokenFinder {
 public:
  // A token without content is never found.
  void add(AddedToken token);
  [[nodiscard]] std::vector<Segment> split(std::string_view text) const;

 private:
  [[nodiscard]] const AddedToken* longest_at_start(std::string_view text) const;

  StringMap<AddedToken> tokens_;
  std::array<std::vector<std::size_t>, 256> lengths_;  // By first byte, longest first.
};

}  // namespace sweepmap
