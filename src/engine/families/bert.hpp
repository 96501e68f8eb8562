// The parts of BERT that other families take over, names and all.
#pragma once

#include "engine/graph/builder.hpp"
#include "engine/graph/config_keys.hpp"

namespace sweepmap::bert {

// transformers' defaults, where its families differ in them.
struct Defaults {
  int vocabulary_size = 30522;
  int hidden_size = 768;
  int attention_heads = 12;
  int intermediate_size = 3072;
  int pad_token_id = 0;
};

void configure(ConfigKeys& keys, Architecture& a, const Defaults& defaults);
Value embeddings(Builder& b, const Architecture& a, int width);
Value layers(Builder& b, const Architecture& a, Value x);
Value encode(Builder& b, const Architecture& a);

}  // namespace sweepmap::bert
