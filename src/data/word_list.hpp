// A feature that asks whether a row has any of some words: has(no never), has_a(...), has_b(...) or negation_word.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/words.hpp"
#include "data/dataset.hpp"

namespace sweepmap {

struct WordList {
  bool reads_a = false, reads_b = false;
  std::vector<Words> words;  // The basic tokens of each: "don't" has three.

  [[nodiscard]] bool is_in(const Dataset& data, std::size_t row) const;
};

// Nothing if the feature is of another kind, lists no word, or asks for a text that the rows do not have.
std::optional<WordList> parse_word_list(const std::string& feature, bool has_pairs);

}  // namespace sweepmap
