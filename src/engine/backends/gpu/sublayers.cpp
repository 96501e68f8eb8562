#include "engine/backends/gpu/sublayers.hpp"

#include <ATen/ops/addmm.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/linear.h>

#include <bit>

#include "engine/backends/gpu/kernels/launch.hpp"

namespace sweepmap::engine {
namespace {

// 16 bytes of fp32 for a lane whose neighbours read on in the row, and of bf16 for one whose neighbours do not.
constexpr int row_pack = 4;
constexpr int column_pack = 8;

// Calls body<Low, N>() with the tensor's type, and with N = Wide if its rows, and the vector, come in such packs.
template <int Wide, typename Body>
void with_kernel_for(const Tensor& rows, const float* vector, const Body& body) {
  const bool is_wide = rows.size(1) % Wide == 0 && std::bit_cast<std::uintptr_t>(vector) % (Wide * sizeof(float)) == 0;
  if (rows.scalar_type() == at::kBFloat16) {
    is_wide ? body.template operator()<Bf16, Wide>() : body.template operator()<Bf16, 1>();
  } else {
    is_wide ? body.template operator()<float, Wide>() : body.template operator()<float, 1>();
  }
}

int width_of(const Tensor& rows) { return static_cast<int>(rows.size(1)); }

// sum += a b, in fp32 whatever the operands' type. Only CUDA has that as one operation.
void add_matmul(Tensor sum, const Tensor& a, const Tensor& b) {
  if (a.is_cuda() && a.scalar_type() != at::kFloat) {
    at::addmm_out(sum, sum, a, b, at::kFloat);
  } else {
    sum.addmm_(a.to(at::kFloat), b.to(at::kFloat));
  }
}

}  // namespace

at::ScalarType Sublayers::matmul_type() const { return parameters_.rounded() != nullptr ? at::kBFloat16 : at::kFloat; }

Tensor Sublayers::operand(const Weight& weight) const {
  if (parameters_.rounded() == nullptr) return view_of(parameters_.view(weight).value, parameters_.device());
  return view_of(parameters_.rounded(weight), {weight.rows, weight.columns}, at::kBFloat16, parameters_.device());
}

Tensor Sublayers::linear(const Tensor& x, const op::Linear& layer) const {
  if (layer.bias.is_absent()) return at::linear(x, operand(layer.weight));
  return at::linear(x, operand(layer.weight), operand(layer.bias).squeeze(0));
}

void Sublayers::add_linear_gradients(const Tensor& d_output, const Tensor& x, const op::Linear& layer) const {
  add_matmul(view_of(parameters_.view(layer.weight).gradient, parameters_.device()), d_output.t(), x);
  if (layer.bias.is_absent()) return;
  with_kernel_for<column_pack>(d_output, nullptr, [&]<typename Low, int N>() {
    launch(parameters_.device(), width_of(d_output) / N, d_output.size(0),
           AddBiasGradient<Low, N>{numbers_of<Low>(d_output), d_output.size(0), width_of(d_output),
                                   parameters_.view(layer.bias).gradient.data});
  });
}

Tensor Sublayers::linear_input_gradient(const Tensor& d_output, const op::Linear& layer) const {
  return d_output.mm(operand(layer.weight));
}

Tensor Sublayers::drop(const Tensor& x, const KeyedDropout& dropout) const {
  Tensor output = at::empty_like(x);
  with_kernel_for<row_pack>(x, nullptr, [&]<typename T, int N>() {
    launch(parameters_.device(), x.size(0), width_of(x) / N,
           Drop<T, N>{numbers_of<T>(x), dropout, width_of(x), numbers_of<T>(output)});
  });
  return output;
}

Stream Sublayers::add_and_norm(const Tensor& residual, const Tensor& added, const KeyedDropout& dropout,
                               const op::LayerNorm& op, NormRecord& record) const {
  const LayerNorm layer = parameters_.view(op);
  record = {dropout, at::empty_like(residual), at::empty({residual.size(0)}, residual.options())};
  Stream output{at::empty_like(residual)};
  output.rounded = added.scalar_type() == at::kFloat ? output.exact : at::empty_like(added);
  with_kernel_for<row_pack>(added, layer.scale.value.data, [&]<typename Low, int N>() {
    launch(parameters_.device(), added.size(0), width_of(added) / N,
           AddAndNorm<Low, N>{numbers_of<float>(residual), numbers_of<Low>(added), dropout, layer.scale.value.data,
                              layer.shift.value.data, layer.eps, width_of(added),
                              numbers_of<float>(record.standardized), numbers_of<float>(record.inverse_deviations),
                              numbers_of<float>(output.exact), numbers_of<Low>(output.rounded)});
  });
  return output;
}

std::pair<Tensor, Tensor> Sublayers::add_and_norm_backward(const Stream& gradient, const NormRecord& record,
                                                           const op::LayerNorm& op) const {
  const LayerNorm layer = parameters_.view(op);
  const Device device = parameters_.device();
  const std::int64_t rows = gradient.exact.size(0);
  const int width = width_of(gradient.exact);
  with_kernel_for<column_pack>(gradient.rounded, nullptr, [&]<typename Low, int N>() {
    if (!parameters_.trains(op.scale)) return;
    launch(device, width / N, rows,
           AddNormGradients<Low, N>{{numbers_of<float>(gradient.exact), numbers_of<Low>(gradient.rounded)},
                                    numbers_of<float>(record.standardized),
                                    rows,
                                    width,
                                    layer.scale.gradient.data,
                                    layer.shift.gradient.data});
  });
  const Tensor d_residual = at::empty_like(gradient.exact);
  const Tensor d_added = at::empty_like(gradient.rounded);
  with_kernel_for<row_pack>(d_added, layer.scale.value.data, [&]<typename Low, int N>() {
    launch(device, rows, width / N,
           AddAndNormBackward<Low, N>{{numbers_of<float>(gradient.exact), numbers_of<Low>(gradient.rounded)},
                                      numbers_of<float>(record.standardized),
                                      numbers_of<float>(record.inverse_deviations),
                                      record.dropout,
                                      layer.scale.value.data,
                                      width,
                                      numbers_of<float>(d_residual),
                                      numbers_of<Low>(d_added)});
  });
  return {d_residual, d_added};
}

}  // namespace sweepmap::engine
