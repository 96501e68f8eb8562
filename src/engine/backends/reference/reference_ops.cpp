#include "engine/backends/reference/reference_ops.hpp"

#include <ATen/ops/embedding.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>

namespace sweepmap::engine {

Tensor Layers::embed(const Tensor& ids, const Embedding& embedding) const {
  return at::embedding(use(embedding.table), ids, embedding.padding_row);
}

Tensor Layers::norm(const Tensor& x, const LayerNorm& layer) const {
  return at::layer_norm(x, {x.size(-1)}, use(layer.scale).squeeze(0), use(layer.shift).squeeze(0), layer.eps);
}

Tensor Layers::linear(const Tensor& x, const Linear& layer) const {
  return at::linear(x, use(layer.weight), use(layer.bias).squeeze(0));
}

Tensor Layers::use(const Parameter& parameter) const {
  Tensor leaf = view_of(parameter.value, device_).requires_grad_(training_);
  if (training_) leaf.mutable_grad() = view_of(parameter.gradient, device_);
  return leaf;
}

}  // namespace sweepmap::engine
