#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "text/spec.hpp"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace sweepmap {

// SentencePiece's precompiled normalisation rules, applied as `tokenizers` applies them: a grapheme of under six bytes
// is replaced whole by the shortest rule that begins it, and any other goes character by character.
class CharacterMap {
 public:
  // `precompiled` is whole.
  explicit CharacterMap(const std::string& precompiled);
  ~CharacterMap();

  std::string apply(std::string_view text);

 private:
  const std::string& replacement_of(std::string_view grapheme);

  std::unique_ptr<sentencepiece::SentencePieceProcessor> rules_;
  std::array<std::string, 128> ascii_;
  StringMap<std::string> known_;
};

// Whether every link of the map stays within it, which SentencePiece takes on trust.
bool is_whole_character_map(std::string_view precompiled);

}  // namespace sweepmap
