// The parts of tokenizer.json. Its padding and its length limit are ignored.
#pragma once

#include "text/json_file.hpp"
#include "text/spec.hpp"

namespace sweepmap {

// The normaliser, pre-tokeniser and model.
TokenizerSpec read_text_pipeline(const JsonFile& file);

// The post-processor: the layout of a pair, and its special tokens.
void read_pair_layout(const JsonFile& file, TokenizerSpec& spec);

}  // namespace sweepmap
