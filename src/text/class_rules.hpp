// What a tokenizer's class supplies where the files say nothing. It replaces nothing that they hold, though the classes
// of transformers 5 do. A setting that tokenizer_config.json states counts before tokenizer.json's, as in transformers.
#pragma once

#include "text/spec.hpp"
#include "text/special_tokens.hpp"
#include "text/tokenizer_classes.hpp"

namespace sweepmap {

// The `normalizer` and `pre_tokenizer` to use, in tokenizer.json's form. Empty if those of that file stand as they are.
// Of `spec` only the character map is read.
nlohmann::json supplied_steps(const TokenizerFiles& files, TokenizerKind kind, const TokenizerSpec& spec);

// `spec` is as the vocabulary's file has it, with the added tokens.
void apply_class_rules(const TokenizerFiles& files, TokenizerKind kind, const SpecialTokens& special,
                       TokenizerSpec& spec);

}  // namespace sweepmap
