// What an encoder is made of. No LibTorch here, so that a checkpoint can be checked on a login node.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace sweepmap {

enum class Family { bert, roberta };

struct Architecture {
  Family family = Family::bert;
  int vocabulary_size = 0;
  int hidden_size = 0;
  int layers = 0;
  int attention_heads = 0;
  int intermediate_size = 0;
  int max_positions = 0;
  int token_types = 0;
  int pad_token_id = 0;
  double layer_norm_eps = 1e-12;
  double initializer_range = 0.02;
  double hidden_dropout = 0.1;
  double attention_dropout = 0.1;
  double classifier_dropout = 0.1;

  // RoBERTa numbers its positions from just after the padding token.
  [[nodiscard]] int first_position() const { return family == Family::roberta ? pad_token_id + 1 : 0; }
  [[nodiscard]] int longest_input() const { return max_positions - first_position(); }
};

struct ParameterShape {
  std::string name;
  std::vector<std::int64_t> shape;

  [[nodiscard]] std::size_t size() const {
    return std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
  }
};

// Named as in transformers' BertModel. "pooler.dense" is the dense layer and tanh under the heads, which RoBERTa's
// checkpoints call "classifier.dense". Head i is "heads.<i>.weight" and "heads.<i>.bias".
std::vector<ParameterShape> parameter_shapes(const Architecture& architecture, const std::vector<int>& head_classes);

}  // namespace sweepmap
