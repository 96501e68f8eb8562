#include "engine/backends/gpu/dropout_check.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/layer_norm.h>

#include "common/random.hpp"
#include "engine/backends/gpu/sublayers.hpp"

namespace sweepmap::engine {
namespace {

// Sixty-fourths from -2 to 2, which bf16 holds exactly.
Tensor trial_numbers(const char* name, at::IntArrayRef sizes) {
  const Tensor numbers = at::empty(sizes, at::kFloat);
  const RandomKey key(0, name);
  for (std::int64_t i = 0; i < numbers.numel(); ++i) {
    numbers_of<float>(numbers)[i] = static_cast<float>(key.below(257, i)) / 64 - 2;
  }
  return numbers.requires_grad_();
}

std::vector<float> on_host(const Tensor& tensor) {
  const Tensor copy = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  return {numbers_of<float>(copy), numbers_of<float>(copy) + copy.numel()};
}

}  // namespace

std::vector<Comparison> try_fused_dropout(const Compute& compute, int rows, int width) {
  const Tensor residual = trial_numbers("residual", {rows, width});
  const Tensor branch = trial_numbers("branch", {rows, width});
  const Tensor scale = trial_numbers("scale", {width});
  const Tensor d_output = trial_numbers("d_output", {rows, width}).detach();
  const Tensor keys = at::empty({rows}, at::kLong);
  const Tensor masks = at::empty({rows, width}, at::kFloat);
  KeyedDropout dropout{.row_keys = numbers_of<std::uint64_t>(keys),
                       .first_index = static_cast<std::uint32_t>(width),
                       .rate = mask_at_rate(0.5)};
  for (std::int64_t row = 0; row < rows; ++row) {
    numbers_of<std::uint64_t>(keys)[row] = RandomKey(0, "keys").bits(row);
    for (int column = 0; column < width; ++column)
      numbers_of<float>(masks)[row * width + column] = dropout.of_row(row)(dropout.first_index + column);
  }
  const op::LayerNorm norm{.scale = {0, 0, 1, width}, .shift = {1, 0, 1, width}, .eps = 1e-5F};
  const Tensor expected = at::layer_norm(residual + branch * masks, {width}, scale, scale.detach(), norm.eps);
  expected.backward(d_output);

  Parameters parameters({.parameters = {{.name = "scale", .shape = {width}}, {.name = "shift", .shape = {width}}}},
                        compute);
  parameters.prepare_for_training();
  for (const PlacedParameter* each : parameters.trained()) parameters.write(*each, TensorRole::value, on_host(scale));
  Sublayers sublayers(parameters);
  const auto on_device = [&](const Tensor& x, at::ScalarType type) {
    return x.detach().to(floats_on(compute.device).dtype(type));
  };
  const Tensor device_keys = on_device(keys, at::kLong);
  dropout.row_keys = numbers_of<std::uint64_t>(device_keys);
  NormRecord record{dropout};
  const Stream output = sublayers.add_and_norm(on_device(residual, at::kFloat),
                                               on_device(branch, sublayers.matmul_type()), norm, true, record);
  const auto [d_residual, d_branch] = sublayers.add_and_norm_backward(
      {on_device(d_output / 2, at::kFloat), on_device(d_output / 2, sublayers.matmul_type())}, {}, record, norm);
  return {{"dropout by itself", on_host(sublayers.drop(on_device(branch, sublayers.matmul_type()), dropout)),
           on_host(branch * masks)},
          {"the output of the fused dropout", on_host(output.exact), on_host(expected)},
          {"the gradient through the fused dropout", on_host(d_branch), on_host(branch.grad())},
          {"the gradient beside the fused dropout", on_host(d_residual), on_host(residual.grad())}};
}

}  // namespace sweepmap::engine
