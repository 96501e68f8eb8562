#include "engine/backends/cpu/cpu_ops.hpp"

#include <algorithm>

#include "engine/backends/cpu/kernels/kernels.hpp"

namespace sweepmap::engine {
namespace {

using CpuResult = std::optional<OpResult<Buffer>>;
using CpuGradients = InputGradients<Buffer>;

// The same numbers, to be written over.
Buffer writable(Buffer x, Arena& arena) {
  if (x.is_only_copy()) return x;
  Buffer copy = arena.take_like(x);
  std::copy_n(x.data, x.rows * x.columns, copy.data);
  return copy;
}

// Its own backward pass.
Buffer dropped(Buffer x, const RowDropout& dropout, Arena& arena) {
  if (!dropout.dropout.active()) return x;
  Buffer y = x.is_only_copy() ? x : arena.take_like(x);
  drop(x, dropout, y);
  return y;
}

// The part of x that lies where this patch of another matrix does.
Matrix beside(Matrix patch, std::int64_t row, std::int64_t column, Matrix x) {
  return x.data == nullptr ? x : x.row_range(row, patch.rows).column_range(column, patch.columns);
}

// A linear layer that keeps its input for as long as the weight's gradient needs it.
class Dense {
 public:
  Dense(const op::Linear& op, const CpuContext& context)
      : weight_(context.parameters.view(op.weight)), bias_(context.parameters.view(op.bias)), arena_(&context.arena) {}

  Buffer forward(Buffer x) {
    return forward_with(std::move(x), [&](Matrix y, std::int64_t, std::int64_t column) {
      add_bias(y, bias_.value.column_range(column, y.columns));
    });
  }

  // `derivative` may be empty.
  Buffer forward_to_gelu(Buffer x, Matrix derivative) {
    return forward_with(std::move(x), [&](Matrix y, std::int64_t row, std::int64_t column) {
      bias_gelu(y, bias_.value.column_range(column, y.columns), beside(y, row, column, derivative));
    });
  }

  // `finish` is called on the patches of d_x, which may be null.
  void backward(Matrix d_y, Buffer* d_x, const Epilogue::Finish& finish = {}) {
    if (const Buffer x = std::exchange(x_, {}); x.data != nullptr) {
      matmul(transposed(d_y), plain(x), weight_.gradient, Write::add, {.row_sums = bias_.gradient});
    }
    if (d_x == nullptr) return;
    const Write write = d_x->data == nullptr ? Write::replace : Write::add;
    *d_x = write == Write::add ? writable(std::move(*d_x), *arena_) : arena_->take(d_y.rows, weight_.value.columns);
    matmul(plain(d_y), plain(weight_.value), *d_x, write, {.finish = finish});
  }

 private:
  Buffer forward_with(Buffer x, const Epilogue::Finish& finish) {
    Buffer y = arena_->take(x.rows, weight_.value.rows);
    matmul(plain(x), transposed(weight_.value), y, Write::replace, {.finish = finish});
    if (weight_.gradient.data != nullptr) x_ = std::move(x);
    return y;
  }

  Parameter weight_;
  Parameter bias_;
  Arena* arena_;
  Buffer x_;
};

// Of one matrix, or of the queries and then the other two.
Projections projections_in(const std::vector<Buffer>& parts, std::int64_t width) {
  const Matrix rest = parts.back().column_range(parts.back().columns - 2 * width, 2 * width);
  return {parts.front().column_range(0, width), rest.column_range(0, width), rest.column_range(width, width)};
}

class CpuOps {
 public:
  CpuOps(const Node& node, std::vector<Buffer>& inputs, bool records, const CpuContext& context)
      : node_(node), x_(inputs), records_(records), context_(context), arena_(context.arena) {}

  template <typename Other>
  CpuResult operator()(const Other& /*op*/) const {
    return std::nullopt;
  }

  CpuResult operator()(const op::Embed& op) const {
    const Buffer sum = arena_.take(context_.batch.tokens.count(), node_.width);
    for (const op::Lookup& lookup : op.lookups) {
      gather_rows(context_.parameters.view(lookup.table).value, context_.batch.ids(lookup.ids), sum,
                  &lookup == &op.lookups.front() ? Write::replace : Write::add);
    }
    return OpResult<Buffer>{sum, [&op, &context = context_](const Buffer& d, CpuGradients) {
                              for (const auto& [table, ids, padding_row] : op.lookups) {
                                if (!context.parameters.trains(table)) continue;
                                scatter_rows(d, context.batch.ids(ids), context.parameters.view(table).gradient,
                                             padding_row);
                              }
                            }};
  }

  CpuResult operator()(const op::Linear& op) const {
    Dense dense(op, context_);
    Buffer y = dense.forward(take(0));
    auto backward = [dense](const Buffer& d, CpuGradients d_x) mutable { dense.backward(d, d_x[0]); };
    return OpResult<Buffer>{y, backward};
  }

  // GELU and its derivative are applied to each matmul's result while it is in the cache.
  CpuResult operator()(const op::FeedForward& op) const {
    Dense expand(op.expand, context_);
    Dense contract(op.contract, context_);
    const Buffer derivative = records_ ? arena_.take(x_[0].rows, op.expand.weight.rows) : Buffer{};
    Buffer y = contract.forward(expand.forward_to_gelu(take(0), derivative));
    auto backward = [expand, contract, derivative](const Buffer& d, CpuGradients d_x) mutable {
      Buffer d_expanded;
      contract.backward(d, &d_expanded, [&](Matrix patch, std::int64_t row, std::int64_t column) {
        scale_by(patch, beside(patch, row, column, derivative));
      });
      expand.backward(d_expanded, d_x[0]);
    };
    return OpResult<Buffer>{y, backward};
  }

  CpuResult operator()(const op::Activate& op) const {
    if (op.function != Activation::gelu && op.function != Activation::tanh) return std::nullopt;
    const Buffer y = writable(take(0), arena_);
    const Buffer derivative = records_ ? arena_.take_like(y) : Buffer{};
    (op.function == Activation::gelu ? apply_gelu : apply_tanh)(y, derivative);
    auto backward = [derivative, &arena = arena_](Buffer d, CpuGradients d_x) {
      d = writable(std::move(d), arena);
      scale_by(d, derivative);
      add_gradient(d_x[0], std::move(d), arena);
    };
    return OpResult<Buffer>{y, backward};
  }

  CpuResult operator()(const op::Dropout& op) const {
    const RowDropout dropout = row_dropout(op);
    auto backward = [dropout, &arena = arena_](Buffer d, CpuGradients d_x) {
      add_gradient(d_x[0], dropped(std::move(d), dropout, arena), arena);
    };
    return OpResult<Buffer>{dropped(take(0), dropout, arena_), backward};
  }

  CpuResult operator()(const op::LayerNorm& op) const {
    const NormTape tape = norm_tape(op, take(0));
    const Buffer y = arena_.take_like(tape.standardized);
    layer_norm(tape.statistics(), tape.norm, y);
    auto backward = [tape, &arena = arena_](Buffer d, CpuGradients d_x) {
      add_gradient(d_x[0], tape.backward(std::move(d), arena), arena);
    };
    return OpResult<Buffer>{y, backward};
  }

  CpuResult operator()(const op::AddNorm& op) const {
    const RowDropout dropout = row_dropout(op.dropout);
    const NormTape tape = norm_tape(op.norm, take(1));
    const Buffer y = arena_.take_like(tape.standardized);
    add_norm(x_[0], dropout, tape.statistics(), tape.norm, y);
    auto backward = [tape, dropout, &arena = arena_](Buffer d, CpuGradients d_x) {
      d = tape.backward(std::move(d), arena);
      if (d_x[1] != nullptr) add_gradient(d_x[1], dropped(d, dropout, arena), arena);
      add_gradient(d_x[0], std::move(d), arena);
    };
    return OpResult<Buffer>{y, backward};
  }

  CpuResult operator()(const op::Attention& op) const {
    const PackedBatch& batch = context_.batch;
    const Attention attention{batch.layout(node_.rows), batch.tokens, op.heads, batch.dropout(op.dropout),
                              op.relative_bias ? context_.parameters.view(*op.relative_bias) : Parameter{}};
    const Buffer y = arena_.take(x_[0].rows, node_.width);
    const Buffer probabilities = records_ ? arena_.take(1, probability_count(attention)) : Buffer{};
    attend(attention, projections_in(x_, node_.width), y, probabilities);
    auto backward = [attention, probabilities, x = x_, &arena = arena_](const Buffer& d, CpuGradients d_x) {
      std::vector<Buffer> parts;
      parts.reserve(x.size());
      for (const Buffer& input : x) parts.push_back(arena.take_like(input));
      attend_backward(attention, projections_in(x, d.columns), probabilities, d, projections_in(parts, d.columns));
      for (std::size_t i = 0; i < parts.size(); ++i) add_gradient(d_x[i], std::move(parts[i]), arena);
    };
    return OpResult<Buffer>{y, backward};
  }

  CpuResult operator()(const op::FirstToken& /*op*/) const {
    const TokenLayout& tokens = context_.batch.tokens;
    const Buffer y = arena_.take(tokens.sequences(), node_.width);
    gather_rows(x_[0], tokens.offsets, y, Write::replace);
    auto backward = [&tokens, &arena = arena_](const Buffer& d, CpuGradients d_x) {
      Buffer& sum = *d_x[0];
      if (sum.data == nullptr) {
        sum = arena.take(tokens.count(), d.columns);
        std::fill_n(sum.data, sum.rows * sum.columns, 0.0F);
      }
      sum = writable(std::move(sum), arena);
      scatter_rows(d, tokens.offsets, sum);
    };
    return OpResult<Buffer>{y, backward};
  }

 private:
  struct NormTape {
    LayerNorm norm;
    Buffer standardized;  // Starts as the input.
    Buffer inverse_deviations;

    [[nodiscard]] NormStatistics statistics() const { return {standardized, inverse_deviations}; }
    Buffer backward(Buffer d, Arena& arena) const {
      d = writable(std::move(d), arena);
      layer_norm_backward(statistics(), norm, d);
      return d;
    }
  };

  [[nodiscard]] NormTape norm_tape(const op::LayerNorm& op, Buffer x) const {
    const std::int64_t rows = x.rows;
    return {context_.parameters.view(op), writable(std::move(x), arena_), arena_.take(1, rows)};
  }

  [[nodiscard]] RowDropout row_dropout(const op::Dropout& op) const {
    return {context_.batch.dropout(op), context_.batch.layout(node_.rows).places};
  }

  [[nodiscard]] Buffer take(std::size_t input) const { return std::exchange(x_[input], {}); }

  const Node& node_;
  std::vector<Buffer>& x_;
  bool records_;
  const CpuContext& context_;
  Arena& arena_;
};

}  // namespace

std::optional<OpResult<Buffer>> run_on_cpu(const Node& node, std::vector<Buffer>& inputs, bool records,
                                           const CpuContext& context) {
  if (!std::holds_alternative<op::Embed>(node.op) && !context.parameters.train_alike(node.op)) return std::nullopt;
  return std::visit(CpuOps(node, inputs, records, context), node.op);
}

void add_gradient(Buffer* gradient, Buffer d, Arena& arena) {
  if (gradient == nullptr) return;
  if (gradient->data != nullptr) {
    d = writable(std::move(d), arena);
    add_to(d, *gradient);
  }
  *gradient = std::move(d);
}

}  // namespace sweepmap::engine
