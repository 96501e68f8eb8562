// MPNet (Song et al. 2020): RoBERTa without token types, and with a bias on the scores that all layers share.
#include "engine/graph/builder.hpp"
#include "engine/graph/config_keys.hpp"
#include "engine/graph/relative_buckets.hpp"

namespace sweepmap {
namespace mpnet {
namespace {

void configure(ConfigKeys& keys, Architecture& a) {
  keys.only("hidden_act", "gelu");
  keys.size("vocab_size", a.vocabulary_size, 30527);
  keys.size("hidden_size", a.hidden_size, 768);
  keys.integer("num_hidden_layers", a.layers, 12, 1, ConfigKeys::most_layers);
  keys.size("num_attention_heads", a.attention_heads, 12);
  keys.require("num_attention_heads", a.hidden_size % a.attention_heads == 0,
               "it must divide hidden_size, " + std::to_string(a.hidden_size));
  keys.size("intermediate_size", a.intermediate_size, 3072);
  // transformers computes with these two values whatever the file says.
  keys.only("relative_attention_num_buckets", relative_buckets);
  keys.only("pad_token_id", a.pad_token_id = 1);
  keys.require("vocab_size", a.vocabulary_size > a.pad_token_id, "it must hold the padding token");
  keys.integer("max_position_embeddings", a.max_positions, 512, a.first_position() + 1, ConfigKeys::largest_size);
  keys.fraction("layer_norm_eps", a.layer_norm_eps, 1e-12);
  keys.fraction("initializer_range", a.initializer_range, 0.02);
  keys.fraction("hidden_dropout_prob", a.hidden_dropout, 0.1);
  keys.fraction("attention_probs_dropout_prob", a.attention_dropout, 0.1);
  a.classifier_dropout = a.hidden_dropout;
}

Value encode(Builder& b, const Architecture& a) {
  const op::Lookup words = b.table("embeddings.word_embeddings", Ids::word, a.hidden_size);
  const op::Lookup positions = b.table("embeddings.position_embeddings", Ids::position, a.hidden_size);
  Value x = b.layer_norm("embeddings.LayerNorm", b.embed({words, positions}));
  x = b.dropout(x, DropoutSite::embeddings, a.hidden_dropout);
  const Weight bias = b.relative_bias("encoder.relative_attention_bias", a.attention_heads);
  for (int index = 0; index < a.layers; ++index) {
    b.begin_layer(index);
    const std::string layer = "encoder.layer." + std::to_string(index) + ".";
    const std::string attention = layer + "attention.attn.";

    Value y = b.linears({attention + "q", attention + "k", attention + "v"}, x, a.hidden_size);
    y = b.attention(y, a.attention_heads, a.attention_dropout, bias);
    y = b.dropout(b.linear(attention + "o", y, a.hidden_size), DropoutSite::attention_output, a.hidden_dropout);
    x = b.layer_norm(layer + "attention.LayerNorm", b.add(x, y));

    y = b.activate(Activation::gelu, b.linear(layer + "intermediate.dense", x, a.intermediate_size));
    y = b.dropout(b.linear(layer + "output.dense", y, a.hidden_size), DropoutSite::feed_forward, a.hidden_dropout);
    x = b.layer_norm(layer + "output.LayerNorm", b.add(x, y));
  }
  return x;
}

void classify(Builder& b, const Architecture& a, Value hidden) {
  Value x = b.dropout(b.first_token(hidden), DropoutSite::pooler_input, a.classifier_dropout);
  x = b.activate(Activation::tanh, b.linear("classifier.dense", x, a.hidden_size));
  b.classifier("classifier.out_proj", b.dropout(x, DropoutSite::head_input, a.classifier_dropout));
}

}  // namespace
}  // namespace mpnet

Family mpnet_family() {
  return {.model_type = "mpnet",
          .sequence_classifier = "MPNetForSequenceClassification",
          .prefix = "mpnet.",
          .positions_follow_padding = true,
          .configure = mpnet::configure,
          .encode = mpnet::encode,
          .classify = mpnet::classify};
}

}  // namespace sweepmap
