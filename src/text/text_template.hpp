// A job's `template`, such as "Premise: {text_a}\nHypothesis: {text_b}\n".
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "text/layout.hpp"

namespace sweepmap {

// It ends in a token of its own, so that a decoder classifies every row from the same one.
inline constexpr std::string_view default_template = "{text_a}\n{text_b}\n";

struct TextTemplate {
  std::string before;
  std::string between;
  std::string after;
  bool has_text_b = false;
  bool text_b_first = false;
};

// Throws InputError, without a place.
TextTemplate parse_template(std::string_view text);

// Each part of the template is tokenised alone, as each text is. `start` goes before all.
Layout layout_of(const TextTemplate& parts, const std::vector<TokenId>& start,
                 const std::function<std::vector<TokenId>(std::string_view)>& tokenise);

}  // namespace sweepmap
