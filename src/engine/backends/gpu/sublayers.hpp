// The two things that an encoder's layer does over and over, forward and back.
// Going back adds to the parameters' gradients.
#pragma once

#include "engine/backends/gpu/kernels/layer_kernels.hpp"
#include "engine/parameters.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {

// The residual stream in fp32, and rounded for the next matmul. Or the gradients of these two.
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

  [[nodiscard]] Tensor product(const Tensor& x, const Linear& layer) const;
  // Returns the gradient of x.
  [[nodiscard]] Tensor product_backward(const Tensor& gradient, const Tensor& x, const Linear& layer) const;

  // LayerNorm(residual + dropout(added))
  Stream add_and_norm(const Tensor& residual, const Tensor& added, const KeyedDropout& dropout, const LayerNorm& layer,
                      NormRecord& record) const;
  // Returns the gradients of `residual` and of `added`.
  [[nodiscard]] std::pair<Tensor, Tensor> add_and_norm_backward(const Stream& gradient, const NormRecord& record,
                                                                const LayerNorm& layer) const;

 private:
  [[nodiscard]] Tensor factor(Matrix value) const;

  const Parameters& parameters_;
};

}  // namespace sweepmap::engine
