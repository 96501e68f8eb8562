// The ops of a graph. Each takes matrices and gives one, with a row for each token or for each sequence.
// Here is only what an op is; backends/reference says what it computes.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "engine/graph/value.hpp"

namespace sweepmap {

// A matrix of parameters' numbers. It may run on into the parameters that were declared next. A vector has one row.
struct Weight {
  int parameter = 0;        // Its place among the network's.
  std::int64_t offset = 0;  // From that parameter's first number.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

// The place of a dropout. Its number keys the masks, so add new ones at the end.
enum class DropoutSite { embeddings, attention, attention_output, feed_forward, pooler_input, head_input };
enum class Ids { word, token_type, position };
enum class Activation { gelu, tanh, relu };

namespace op {

struct Lookup {
  Weight table;
  Ids ids = Ids::word;
  std::int64_t padding_row = -1;  // Gets no gradient.
};

// No inputs. The sum of each table's row for the token, in this order.
struct Embed {
  std::vector<Lookup> lookups;
};

// x weightᵀ + bias
struct Linear {
  Weight weight;
  Weight bias;

  // The op that gives only these columns.
  [[nodiscard]] Linear outputs(std::int64_t first, std::int64_t count) const {
    return {{weight.parameter, weight.offset + first * weight.columns, count, weight.columns},
            {bias.parameter, bias.offset + first, 1, count}};
  }
};

struct Dropout {
  DropoutSite site = DropoutSite::embeddings;
  int layer = 0;
  double rate = 0;
};

// dropout(softmax(Q Kᵀ / √d)) V, within each sequence and head. Its input is Q, K and V side by side. After fusion it
// may have two: the Q of first tokens only, and K and V side by side.
struct Attention {
  int heads = 0;
  Dropout dropout;
  std::optional<Weight> relative_bias;  // [bucket, head], added to the scores. See relative_buckets.hpp.
};

struct LayerNorm {
  Weight scale;
  Weight shift;
  float eps = 0;
};

struct Activate {
  Activation function = Activation::gelu;
};

// Of two inputs.
struct Add {};

// Each sequence's first row.
struct FirstToken {};

// Only fusion makes these two.

// norm(first input + dropout(second input))
struct AddNorm {
  Dropout dropout;
  LayerNorm norm;
};

// contract(GELU(expand(x)))
struct FeedForward {
  Linear expand;
  Linear contract;
};

}  // namespace op

using Op = std::variant<op::Embed, op::Linear, op::Dropout, op::Attention, op::LayerNorm, op::Activate, op::Add,
                        op::FirstToken, op::AddNorm, op::FeedForward>;

// All that the op reads of the parameters.
std::vector<Weight> weights_of(const Op& op);

}  // namespace sweepmap
