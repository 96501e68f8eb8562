// What each of transformers' classes decides for itself. All but the generic one take the vocabulary and the added
// tokens from tokenizer.json, and the steps from tokenizer_config.json or their own defaults.
// The one departure: a cased vocabulary of word pieces is never lower-cased unasked.
#pragma once

#include "text/spec.hpp"
#include "text/special_tokens.hpp"
#include "text/tokenizer_classes.hpp"

namespace sweepmap {

// `spec` is as the vocabulary's file has it, with the added tokens.
void apply_class_rules(const TokenizerFiles& files, TokenizerKind kind, const SpecialTokens& special,
                       TokenizerSpec& spec);

}  // namespace sweepmap
