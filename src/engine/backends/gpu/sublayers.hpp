// What an encoder's layer does over and over, forward and back.
// Going back adds to the gradients of the parameters that train.
#pragma once

#include "engine/backends/gpu/kernels/layer_kernels.hpp"
#include "engine/parameters.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {

// A value in fp32, and rounded for a matmul. It has one form or both. Or the gradients that reach these two forms,
// whose sum is the value's.
struct Stream {
  Tensor exact;
  Tensor rounded;
};

// What the way back through `add_and_norm` needs.
struct NormRecord {
  KeyedDropout dropout;
  Tensor standardized;
  Tensor inverse_deviations;
};

class Sublayers {
 public:
  explicit Sublayers(const Parameters& parameters) : parameters_(parameters) {}

  [[nodiscard]] at::ScalarType matmul_type() const;

  [[nodiscard]] Tensor linear(const Tensor& x, const op::Linear& layer) const;
  void add_linear_gradients(const Tensor& d_output, const Tensor& x, const op::Linear& layer) const;
  [[nodiscard]] Tensor linear_input_gradient(const Tensor& d_output, const op::Linear& layer) const;

  // In the type of x.
  [[nodiscard]] Tensor drop(const Tensor& x, const KeyedDropout& dropout) const;

  // LayerNorm(residual + dropout(added))
  Stream add_and_norm(const Tensor& residual, const Tensor& added, const KeyedDropout& dropout, const op::LayerNorm& op,
                      NormRecord& record) const;
  // Returns the gradients of `residual` and of `added`.
  [[nodiscard]] std::pair<Tensor, Tensor> add_and_norm_backward(const Stream& gradient, const NormRecord& record,
                                                                const op::LayerNorm& op) const;

 private:
  [[nodiscard]] Tensor operand(const Weight& weight) const;

  const Parameters& parameters_;
};

}  // namespace sweepmap::engine
