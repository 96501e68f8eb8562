// ELECTRA's discriminator (Clark et al. 2020): BERT's layers on embeddings that may be narrower, and a GELU head.
#include "engine/families/bert.hpp"

namespace sweepmap {
namespace electra {
namespace {

void configure(ConfigKeys& keys, Architecture& a) {
  bert::configure(keys, a, {.hidden_size = 256, .attention_heads = 4, .intermediate_size = 1024});
  keys.size("embedding_size", a.extras["embedding_size"], 128);
}

Value encode(Builder& b, const Architecture& a) {
  const int width = a.extra("embedding_size");
  Value x = bert::embeddings(b, a, width);
  if (width != a.hidden_size) x = b.linear("embeddings_project", x, a.hidden_size);
  return bert::layers(b, a, x);
}

void classify(Builder& b, const Architecture& a, Value hidden) { bert::dense_head(b, a, hidden, Activation::gelu); }

}  // namespace
}  // namespace electra

Family electra_family() {
  return {.model_type = "electra",
          .sequence_classifier = "ElectraForSequenceClassification",
          .prefix = "electra.",
          .lora_targets = {"query", "value"},
          .configure = electra::configure,
          .encode = electra::encode,
          .classify = electra::classify};
}

}  // namespace sweepmap
