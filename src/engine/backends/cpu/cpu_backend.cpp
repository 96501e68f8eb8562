// The tuned path: one row per real token, a backward pass written by hand, and memory reused from step to step.
// The heads read only each sequence's first token, so the last layer takes only those as queries.
#include <algorithm>
#include <array>
#include <cmath>

#include "engine/backends/backend.hpp"
#include "engine/backends/cpu/kernels/kernels.hpp"

namespace sweepmap::engine {
namespace {

// Without the bias, which the next op adds while it has the row in hand.
Matrix product(Matrix x, const Linear& layer, Workspace& workspace, const Epilogue& epilogue = {}) {
  const Matrix y = workspace.take(x.rows, layer.weight.value.rows);
  matmul(plain(x), transposed(layer.weight.value), y, Write::replace, epilogue);
  return y;
}

Matrix linear(Matrix x, const Linear& layer, Workspace& workspace) {
  const auto finish = [&](Matrix y, std::int64_t, std::int64_t column) {
    add_bias(y, layer.bias.value.column_range(column, y.columns));
  };
  return product(x, layer, workspace, {.finish = finish});
}

// The part of x that lies where this patch of another matrix does.
Matrix beside(Matrix patch, std::int64_t row, std::int64_t column, Matrix x) {
  return x.data == nullptr ? x : x.row_range(row, patch.rows).column_range(column, patch.columns);
}

Matrix linear_gelu(Matrix x, const Linear& layer, Matrix slopes, Workspace& workspace) {
  const auto finish = [&](Matrix y, std::int64_t row, std::int64_t column) {
    bias_gelu(y, layer.bias.value.column_range(column, y.columns), beside(y, row, column, slopes));
  };
  return product(x, layer, workspace, {.finish = finish});
}

Matrix linear_backward(Matrix x, const Linear& layer, Matrix d_y, Matrix d_x, Write write = Write::replace,
                       const Epilogue& epilogue = {}) {
  matmul(transposed(d_y), plain(x), layer.weight.gradient, Write::add, {.row_sums = layer.bias.gradient});
  matmul(plain(d_y), plain(layer.weight.value), d_x, write, epilogue);
  return d_x;
}

// Also through the activation that gave x, which had these slopes.
Matrix activated_linear_backward(Matrix x, Matrix slopes, const Linear& layer, Matrix d_y, Workspace& workspace) {
  const auto finish = [&](Matrix d_x, std::int64_t row, std::int64_t column) {
    scale_by(d_x, beside(d_x, row, column, slopes));
  };
  return linear_backward(x, layer, d_y, workspace.take_like(x), Write::replace, {.finish = finish});
}

Matrix dropped(Matrix x, const RowDropout& dropout, Workspace& workspace) {
  if (!dropout.dropout.active()) return x;
  const Matrix y = workspace.take_like(x);
  drop(x, dropout, y);
  return y;
}

Projections split(Matrix queries, Matrix keys_and_values) {
  const std::int64_t width = queries.columns;
  return {queries, keys_and_values.column_range(0, width), keys_and_values.column_range(width, width)};
}

Projections split(Matrix all) {
  const std::int64_t width = all.columns / 3;
  return split(all.column_range(0, width), all.column_range(width, 2 * width));
}

std::vector<float> to_vector(Matrix x) { return {x.data, x.row(x.rows)}; }

// softmax(logits) - one_hot(label), scaled.
Matrix cross_entropy_backward(Matrix logits, std::span<const std::int32_t> labels, float scale, Workspace& workspace) {
  const Matrix d_logits = workspace.take_like(logits);
  for (std::int64_t row = 0; row < logits.rows; ++row) {
    const float* z = logits.row(row);
    const double largest = *std::max_element(z, z + logits.columns);
    double total = 0;
    for (std::int64_t c = 0; c < logits.columns; ++c) total += std::exp(z[c] - largest);
    for (std::int64_t c = 0; c < logits.columns; ++c) {
      d_logits.row(row)[c] =
          static_cast<float>(scale * (std::exp(z[c] - largest) / total - (c == labels[row] ? 1 : 0)));
    }
  }
  return d_logits;
}

// What the forward pass leaves for the backward pass.
struct LayerTape {
  Matrix input;
  Matrix query_input;
  Projections projections;
  Attended attended;
  Normalized middle;
  Matrix expanded;
  Matrix gelu_slopes;
  Normalized end;
};

struct HeadTape {
  Matrix pooler_input;
  Matrix tanh_slopes;
  Matrix head_input;
};

class PackedPath final : public Path {
 public:
  explicit PackedPath(const Network& network) : network_(network), layer_tapes_(network.layers.size()) {}

  std::vector<float> hidden_states(const PackedBatch& batch) override {
    return to_vector(encode(batch, Output::all_tokens));
  }

  Future<std::vector<float>> predict(const PackedBatch& batch, int head) override {
    return Future(to_vector(classify(batch, encode(batch, Output::first_tokens), head)));
  }

  Future<std::vector<float>> train(const PackedBatch& batch, int head, std::span<const std::int32_t> labels,
                                   float loss_scale) override {
    const Matrix logits = classify(batch, encode(batch, Output::first_tokens), head);
    Matrix d_x = classify_backward(batch, head, cross_entropy_backward(logits, labels, loss_scale, tape_));
    for (std::size_t index = network_.layers.size(); index-- > 0;) {
      d_x = layer_backward(batch, index, query_rows(batch, index, Output::first_tokens), d_x);
    }
    embed_backward(batch, d_x);
    return Future(to_vector(logits));
  }

 private:
  enum class Output { all_tokens, first_tokens };

  Matrix encode(const PackedBatch& batch, Output wanted) {
    tape_.reset();
    Matrix x = embed(batch);
    for (std::size_t index = 0; index < network_.layers.size(); ++index) {
      x = layer(batch, index, query_rows(batch, index, wanted), x);
    }
    return x;
  }

  // x = dropout(LayerNorm(word + token type + position))
  Matrix embed(const PackedBatch& batch) {
    const Matrix sum = tape_.take(batch.tokens.count(), network_.words.table.value.columns);
    gather_rows(network_.words.table.value, batch.input_ids, sum, Write::replace);
    gather_rows(network_.token_types.table.value, batch.token_type_ids, sum, Write::add);
    gather_rows(network_.positions.table.value, batch.position_ids, sum, Write::add);
    embedded_ = layer_norm(sum, network_.embedding_norm, tape_);
    return dropped(embedded_.output, {batch.dropout(Site::embeddings), batch.tokens.places}, tape_);
  }

  // a = LayerNorm(x + dropout(Attention(Q, K, V) W_o + b_o))
  // y = LayerNorm(a + dropout(GELU(a W_1 + b_1) W_2 + b_2))
  Matrix layer(const PackedBatch& batch, std::size_t index, const TokenLayout& queries, Matrix x) {
    const Layer& w = network_.layers[index];
    LayerTape& t = layer_tapes_[index];
    Workspace& memory = batch.training() ? tape_ : scratch_for(index);
    const auto dropout = [&](Site site) { return RowDropout{batch.dropout(site, index), queries.places}; };

    project(batch, w.query_key_value, queries, x, t, memory);
    t.attended = attend(attention(batch, index, queries), t.projections, batch.training(), memory);
    t.middle = add_norm(t.query_input, product(t.attended.output, w.attention_output, memory),
                        w.attention_output.bias.value, dropout(Site::attention_output), w.attention_norm, memory);

    t.gelu_slopes = batch.training() ? memory.take(queries.count(), w.expand.weight.value.rows) : Matrix{};
    t.expanded = linear_gelu(t.middle.output, w.expand, t.gelu_slopes, memory);
    t.end = add_norm(t.middle.output, product(t.expanded, w.contract, memory), w.contract.bias.value,
                     dropout(Site::feed_forward), w.output_norm, memory);
    return t.end.output;
  }

  // logits = dropout(tanh(dropout(x) W_p + b_p)) W_h + b_h, where only RoBERTa has the inner dropout.
  Matrix classify(const PackedBatch& batch, Matrix x, int head) {
    HeadTape& t = head_tape_;
    t.pooler_input = dropped(x, {batch.dropout(Site::pooler_input), batch.first_tokens.places}, tape_);
    const Matrix pooled = product(t.pooler_input, network_.pooler, tape_);
    t.tanh_slopes = tape_.take_like(pooled);
    bias_tanh(pooled, network_.pooler.bias.value, t.tanh_slopes);
    t.head_input = dropped(pooled, {batch.dropout(Site::head_input), batch.first_tokens.places}, tape_);
    return linear(t.head_input, network_.heads[head], tape_);
  }

  // Q, K, V = x W + b: one matmul, unless only the first tokens are queries.
  static void project(const PackedBatch& batch, const Linear& w, const TokenLayout& queries, Matrix x, LayerTape& t,
                      Workspace& memory) {
    t.input = t.query_input = x;
    if (queries.count() == x.rows) {
      t.projections = split(linear(x, w, memory));
      return;
    }
    const std::int64_t width = x.columns;
    t.query_input = memory.take(queries.count(), width);
    gather_rows(x, batch.tokens.offsets, t.query_input, Write::replace);
    const Matrix first_queries = linear(t.query_input, w.outputs(0, width), memory);
    t.projections = split(first_queries, linear(x, w.outputs(width, 2 * width), memory));
  }

  Matrix classify_backward(const PackedBatch& batch, int head, Matrix d_logits) {
    const HeadTape& t = head_tape_;
    const Matrix d_pooled =
        linear_backward(t.head_input, network_.heads[head], d_logits, tape_.take_like(t.head_input));
    drop(d_pooled, {batch.dropout(Site::head_input), batch.first_tokens.places}, d_pooled);
    scale_by(d_pooled, t.tanh_slopes);
    const Matrix d_x = linear_backward(t.pooler_input, network_.pooler, d_pooled, tape_.take_like(d_pooled));
    return dropped(d_x, {batch.dropout(Site::pooler_input), batch.first_tokens.places}, tape_);
  }

  // `d` is the gradient along the residual stream, to which each branch adds its own.
  Matrix layer_backward(const PackedBatch& batch, std::size_t index, const TokenLayout& queries, Matrix d) {
    const Layer& w = network_.layers[index];
    const LayerTape& t = layer_tapes_[index];
    Workspace& memory = scratch_for(index);
    const auto branch = [&](Site site) { return dropped(d, {batch.dropout(site, index), queries.places}, memory); };

    layer_norm_backward(t.end, w.output_norm, d);
    const Matrix d_expanded =
        activated_linear_backward(t.expanded, t.gelu_slopes, w.contract, branch(Site::feed_forward), memory);
    linear_backward(t.middle.output, w.expand, d_expanded, d, Write::add);

    layer_norm_backward(t.middle, w.attention_norm, d);
    const Matrix d_attended =
        linear_backward(t.attended.output, w.attention_output, branch(Site::attention_output), memory.take_like(d));
    const std::int64_t width = d.columns;
    if (queries.count() == t.input.rows) {
      const Matrix d_all = memory.take(d.rows, 3 * width);
      attend_backward(attention(batch, index, queries), t.projections, t.attended, d_attended, split(d_all));
      return linear_backward(t.input, w.query_key_value, d_all, d, Write::add);
    }
    const Matrix d_queries = memory.take_like(d);
    const Matrix d_rest = memory.take(t.input.rows, 2 * width);
    attend_backward(attention(batch, index, queries), t.projections, t.attended, d_attended, split(d_queries, d_rest));
    linear_backward(t.query_input, w.query_key_value.outputs(0, width), d_queries, d, Write::add);
    // On the tape, because it is the stream for all the layers below.
    const Matrix d_x =
        linear_backward(t.input, w.query_key_value.outputs(width, 2 * width), d_rest, tape_.take_like(t.input));
    scatter_rows(d, batch.tokens.offsets, d_x);
    return d_x;
  }

  void embed_backward(const PackedBatch& batch, Matrix d) const {
    drop(d, {batch.dropout(Site::embeddings), batch.tokens.places}, d);
    layer_norm_backward(embedded_, network_.embedding_norm, d);
    scatter_rows(d, batch.input_ids, network_.words.table.gradient, network_.words.padding_row);
    scatter_rows(d, batch.token_type_ids, network_.token_types.table.gradient);
    scatter_rows(d, batch.position_ids, network_.positions.table.gradient, network_.positions.padding_row);
  }

  [[nodiscard]] const TokenLayout& query_rows(const PackedBatch& batch, std::size_t index, Output wanted) const {
    return wanted == Output::first_tokens && index + 1 == network_.layers.size() ? batch.first_tokens : batch.tokens;
  }

  [[nodiscard]] Attention attention(const PackedBatch& batch, std::size_t index, const TokenLayout& queries) const {
    return {queries, batch.tokens, network_.attention_heads, batch.dropout(Site::attention, index)};
  }

  // Layers take turns, so that one's output lasts while the next reads it.
  Workspace& scratch_for(std::size_t index) { return scratch_[index % 2].reset(); }

  const Network& network_;
  Workspace tape_;  // Lasts for one batch.
  std::array<Workspace, 2> scratch_;
  Normalized embedded_;
  std::vector<LayerTape> layer_tapes_;
  HeadTape head_tape_;
};

}  // namespace

std::unique_ptr<Path> make_packed_path(const Network& network) { return std::make_unique<PackedPath>(network); }

}  // namespace sweepmap::engine
