#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "text/pattern.hpp"
#include "text/steps.hpp"

namespace sweepmap {

// Cuts a normalised text into the words that are looked up one by one: the pre-tokenizer of `tokenizers`.
class Splitter {
 public:
  using WordCallback = std::function<void(std::string_view)>;

  explicit Splitter(std::vector<SplitterStep> steps);

  // No word is empty. `at_start` is false for a text that follows an added token.
  void split(std::string_view text, bool at_start, const WordCallback& take) { apply(0, text, at_start, take); }

 private:
  void apply(std::size_t step, std::string_view text, bool at_start, const WordCallback& take);

  std::vector<SplitterStep> steps_;
  std::map<std::size_t, Pattern> patterns_;  // By step.
};

}  // namespace sweepmap
