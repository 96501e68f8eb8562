// The parts of tokenizer.json. Its padding and its length limit are ignored.
#pragma once

#include "text/json_file.hpp"
#include "text/spec.hpp"

namespace sweepmap {

// The normaliser, pre-tokeniser and model.
TokenizerSpec read_text_pipeline(const JsonFile& file);

// A score of tokenizer.json as the `tokenizers` library parses it, which may be off in the last bit. That settles ties.
double as_tokenizers_reads(double score);

}  // namespace sweepmap
