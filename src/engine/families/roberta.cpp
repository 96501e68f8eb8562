// RoBERTa (Liu et al. 2019): BERT's encoder, with positions counted another way and a head of its own.
#include "engine/families/bert.hpp"

namespace sweepmap {
namespace roberta {
namespace {

void configure(ConfigKeys& keys, Architecture& a) {
  bert::configure(keys, a, {.vocabulary_size = 50265, .pad_token_id = 1});
}

// transformers' classifier has this dense layer for itself, and never uses the pooler that base checkpoints carry.
void classify(Builder& b, const Architecture& a, Value hidden) {
  Value x = b.dropout(b.first_token(hidden), DropoutSite::pooler_input, a.classifier_dropout);
  x = b.activate(Activation::tanh, b.linear("pooler.dense", x, a.hidden_size, "classifier.dense"));
  b.classifier("classifier.out_proj", b.dropout(x, DropoutSite::head_input, a.classifier_dropout));
}

}  // namespace
}  // namespace roberta

Family roberta_family() {
  return {.model_type = "roberta",
          .sequence_classifier = "RobertaForSequenceClassification",
          .prefix = "roberta.",
          .positions_follow_padding = true,
          .configure = roberta::configure,
          .encode = bert::encode,
          .classify = roberta::classify};
}

}  // namespace sweepmap
