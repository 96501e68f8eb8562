#include "engine/tensor/layers.hpp"

#include <ATen/ops/embedding.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <torch/csrc/autograd/autograd.h>

namespace sweepmap::engine {

Tensor Layers::embed(const Tensor& ids, const Embedding& embedding) {
  return at::embedding(use(embedding.table), ids, embedding.padding_row);
}

Tensor Layers::norm(const Tensor& x, const LayerNorm& layer) {
  return at::layer_norm(x, {x.size(-1)}, use(layer.scale).squeeze(0), use(layer.shift).squeeze(0), layer.eps);
}

Tensor Layers::linear(const Tensor& x, const Linear& layer) {
  return linear(x, layer, view_of(layer.weight.value, device_), view_of(layer.bias.value, device_));
}

Tensor Layers::linear(const Tensor& x, const Linear& layer, const Tensor& weight, const Tensor& bias) {
  return at::linear(x.to(weight.scalar_type()), use(layer.weight, weight), use(layer.bias, bias).squeeze(0));
}

Tensor Layers::use(const Parameter& parameter, const Tensor& value) {
  sums_.push_back(parameter.gradient);
  return leaves_.emplace_back(value.detach().requires_grad_(training_));
}

std::vector<Tensor> Layers::gradients(const Tensor& loss) const { return torch::autograd::grad({loss}, leaves_); }

void Layers::add(const std::vector<Tensor>& gradients) const {
  for (std::size_t i = 0; i < sums_.size(); ++i) view_of(sums_[i], device_).add_(gradients[i]);
}

}  // namespace sweepmap::engine
