// What a layer does over and over, forward and back, as calls of matmuls and of our kernels.
// Going back adds to the gradients of the parameters that train, and `finish_gradients` completes that.
#pragma once

#include <vector>

#include "engine/backends/gpu/kernels/sum_kernels.hpp"
#include "engine/parameters.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {

// A value in fp32, and rounded for a matmul. It has one form or both. Or the gradients that reach these two forms,
// whose sum is the value's.
struct Stream {
  Tensor exact;
  Tensor rounded;
  Tensor rounded_sum;  // Of a gradient, if the kernel that made it could write this on its way.
};

// What the way back through `add_and_norm` needs.
struct NormRecord {
  KeyedDropout dropout{};
  Tensor standardized;
  Tensor inverse_deviations;
};

// Each [token, half a head].
struct Turns {
  Tensor cosines;
  Tensor sines;
};

class Sublayers {
 public:
  explicit Sublayers(const Parameters& parameters) : parameters_(parameters) {}

  [[nodiscard]] at::ScalarType matmul_type() const;
  [[nodiscard]] Tensor operand(const Weight& weight) const;

  [[nodiscard]] Tensor linear(const Tensor& x, const op::Linear& layer) const;
  void add_linear_gradients(const Tensor& d_output, const Tensor& x, const op::Linear& layer);

  // These three give the type that they take.
  [[nodiscard]] Tensor drop(const Tensor& x, const KeyedDropout& dropout) const;
  // Given the output's gradient, it gives that of x.
  [[nodiscard]] Tensor gate(const op::Gate& op, const Tensor& x, const Tensor& d_output = {}) const;
  [[nodiscard]] Tensor rotate(const op::Rotate& op, const Tensor& x, const Turns& turns, float direction) const;

  // norm(residual + dropout(added)), with the record's dropout. `added` may be undefined.
  Stream add_and_norm(const Tensor& residual, const Tensor& added, const op::LayerNorm& op, bool gives_exact,
                      NormRecord& record) const;
  // Returns the gradients of `residual` and of `added`. Both include `d_bypass`, if that is defined.
  std::pair<Tensor, Tensor> add_and_norm_backward(const Stream& gradient, const Tensor& d_bypass,
                                                  const NormRecord& record, const op::LayerNorm& op);

  void finish_gradients();

 private:
  // Adds the sums of the gradient's columns to one vector, and those of its products with the factors to another.
  // Either may be null.
  void add_column_sums(const Stream& gradient, float* total, const Tensor& factors, float* weighted_total);

  const Parameters& parameters_;
  std::vector<std::pair<Tensor, float*>> unfinished_;  // Sums by chunk, and where they go.
};

}  // namespace sweepmap::engine
