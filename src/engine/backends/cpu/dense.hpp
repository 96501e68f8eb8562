#pragma once

#include <utility>

#include "engine/backends/cpu/cpu_ops.hpp"
#include "engine/backends/cpu/kernels/kernels.hpp"

namespace sweepmap::engine {

// The part of x that lies where this patch of another matrix does.
inline Matrix beside(Matrix patch, std::int64_t row, std::int64_t column, Matrix x) {
  return x.data == nullptr ? x : x.row_range(row, patch.rows).column_range(column, patch.columns);
}

// A linear layer that keeps its input for as long as the weight's gradient needs it.
class Dense {
 public:
  Dense(const op::Linear& op, const CpuContext& context)
      : weight_(context.parameters.view(op.weight)), bias_(context.parameters.view(op.bias)), arena_(&context.arena) {}

  Buffer forward(Buffer x) {
    if (bias_.value.data == nullptr) return forward_with(std::move(x), {});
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

}  // namespace sweepmap::engine
