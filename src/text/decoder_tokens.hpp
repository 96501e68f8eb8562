// A decoder is classified at its last token. For transformers that is the last one that is not padding.
#pragma once

#include "text/spec.hpp"
#include "text/special_tokens.hpp"
#include "text/tokenizer_classes.hpp"

namespace sweepmap {

bool takes_template(const TokenizerFiles& files, const TokenizerClass& type);

// `spec` has its layout and its added tokens.
DecoderTokens read_decoder_tokens(const TokenizerFiles& files, const SpecialTokens& special, const TokenizerSpec& spec);

// The most fitting one that the layout does not end in; null if there is none, or the spec is no decoder's.
const AddedToken* padding_token(const TokenizerSpec& spec, const Layout& layout);

}  // namespace sweepmap
