// The network's layers as ATen operations. In training, autograd's backward pass adds to the parameters' gradients.
#pragma once

#include "engine/parameters.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {

class Layers {
 public:
  Layers(Device device, bool training) : device_(device), training_(training) {}

  [[nodiscard]] Tensor embed(const Tensor& ids, const Embedding& embedding) const;
  [[nodiscard]] Tensor norm(const Tensor& x, const LayerNorm& layer) const;
  [[nodiscard]] Tensor linear(const Tensor& x, const Linear& layer) const;

 private:
  [[nodiscard]] Tensor use(const Parameter& parameter) const;

  Device device_;
  bool training_;
};

}  // namespace sweepmap::engine
