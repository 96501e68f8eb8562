// The special and added tokens that a folder's files name.
#pragma once

#include <string>
#include <vector>

#include "text/spec.hpp"
#include "text/tokenizer_classes.hpp"
#include "text/tokenizer_files.hpp"

namespace sweepmap {

struct SpecialTokens {
  std::vector<AddedToken> all;  // In the order in which those that are new get their ids.
  StringMap<std::string> by_role;
};

// `symbols` are those of a SentencePiece model, which count unless the files list extra tokens of their own.
SpecialTokens read_special_tokens(const TokenizerFiles& files, const TokenizerClass& type,
                                  const std::vector<std::string>& symbols = {});

// Fills `spec.added`.
void add_tokens(const TokenizerFiles& files, const SpecialTokens& special, TokenizerSpec& spec);

}  // namespace sweepmap
