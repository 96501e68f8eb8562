// The network's layers as ATen operations, for one pass. Remembers the parameters that it used, to give them gradients.
#pragma once

#include <vector>

#include "engine/parameters.hpp"
#include "engine/tensor/views.hpp"

namespace sweepmap::engine {

class Layers {
 public:
  Layers(Device device, bool training) : device_(device), training_(training) {}

  Tensor embed(const Tensor& ids, const Embedding& embedding);
  Tensor norm(const Tensor& x, const LayerNorm& layer);
  Tensor linear(const Tensor& x, const Linear& layer);
  // With copies of the layer's weight and bias, whose precision the product takes.
  Tensor linear(const Tensor& x, const Linear& layer, const Tensor& weight, const Tensor& bias);

  // Changes nothing, unlike `add`, which adds the result to the parameters' gradients.
  [[nodiscard]] std::vector<Tensor> gradients(const Tensor& loss) const;
  void add(const std::vector<Tensor>& gradients) const;

 private:
  Tensor use(const Parameter& parameter) { return use(parameter, view_of(parameter.value, device_)); }
  Tensor use(const Parameter& parameter, const Tensor& value);

  Device device_;
  bool training_;
  std::vector<Tensor> leaves_;
  std::vector<Matrix> sums_;  // Of each leaf's gradients.
};

}  // namespace sweepmap::engine
