// Which tokens stand around and between the texts.
#pragma once

#include <cstdint>
#include <vector>

namespace sweepmap {

using TokenId = std::int32_t;

struct LayoutItem {
  enum class Kind { token, text_a, text_b };

  Kind kind = Kind::token;
  TokenId id = 0;  // Of a token.
  int type = 0;

  bool operator==(const LayoutItem&) const = default;
};

// `single` has text_a once, and `pair` has each text once.
struct Layout {
  std::vector<LayoutItem> single{{LayoutItem::Kind::text_a}};
  std::vector<LayoutItem> pair{{LayoutItem::Kind::text_a}, {LayoutItem::Kind::text_b, 0, 1}};

  bool operator==(const Layout&) const = default;
};

// cls A sep B sep, and B with its sep is of type 1.
inline Layout bert_layout(TokenId cls, TokenId sep) {
  using enum LayoutItem::Kind;
  return {{{token, cls}, {text_a}, {token, sep}},
          {{token, cls}, {text_a}, {token, sep}, {text_b, 0, 1}, {token, sep, 1}}};
}

// cls A sep sep B sep, all of type 0.
inline Layout roberta_layout(TokenId cls, TokenId sep) {
  using enum LayoutItem::Kind;
  return {{{token, cls}, {text_a}, {token, sep}},
          {{token, cls}, {text_a}, {token, sep}, {token, sep}, {text_b}, {token, sep}}};
}

}  // namespace sweepmap
