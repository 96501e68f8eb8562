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
  const int width = a.extras.at("embedding_size");
  Value x = bert::embeddings(b, a, width);
  if (width != a.hidden_size) x = b.linear("embeddings_project", x, a.hidden_size);
  return bert::layers(b, a, x);
}

void classify(Builder& b, const Architecture& a, Value hidden) {
  Value x = b.dropout(b.first_token(hidden), DropoutSite::pooler_input, a.classifier_dropout);
  x = b.activate(Activation::gelu, b.linear("classifier.dense", x, a.hidden_size));
  b.classifier("classifier.out_proj", b.dropout(x, DropoutSite::head_input, a.classifier_dropout));
}

}  // namespace
}  // namespace electra

Family electra_family() {
  return {.model_type = "electra",
          .sequence_classifier = "ElectraForSequenceClassification",
          .prefix = "electra.",
          .configure = electra::configure,
          .encode = electra::encode,
          .classify = electra::classify};
}

}  // namespace sweepmap
