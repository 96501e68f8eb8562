#pragma once

#include <string>

#include "tests/support/scratch.hpp"

namespace sweepmap {

// The config and the tokenizer of a Llama that knows a, b, a line break and a question mark.
inline fs::path write_tiny_decoder(const Scratch& scratch, const std::string& name) {
  scratch.write(name + "/config.json", R"({"model_type": "llama", "vocab_size": 8, "hidden_size": 16,
    "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2})");
  constexpr std::string_view tokenizer = R"({
    "added_tokens": [{"id": 0, "content": "</s>", "special": true}],
    "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false},
    "model": {"type": "BPE", "merges": [], "vocab": {"</s>": 0, "a": 1, "b": 2, "Ċ": 3, "?": 4}}})";
  return scratch.write(name + "/tokenizer.json", tokenizer).parent_path();
}

}  // namespace sweepmap
