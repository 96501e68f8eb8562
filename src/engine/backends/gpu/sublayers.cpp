#include "engine/backends/gpu/sublayers.hpp"

#include <ATen/ops/addmm.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/linear.h>

#include <algorithm>
#include <bit>

#include "engine/backends/gpu/kernels/launch.hpp"

namespace sweepmap::engine {
namespace {

// 16 bytes of fp32, or for a kernel that reads only the matmuls' type, of bf16.
constexpr int row_pack = 4;
constexpr int low_pack = 8;

// Calls body<T, N>(), with N = Wide if rows of that width, and the vector, come in such packs.
template <int Wide, typename Body>
void with_kernel_for(at::ScalarType type, std::int64_t width, const float* vector, const Body& body) {
  const bool is_wide = width % Wide == 0 && std::bit_cast<std::uintptr_t>(vector) % (Wide * sizeof(float)) == 0;
  with_number_type(
      type, [&]<typename T>() { is_wide ? body.template operator()<T, Wide>() : body.template operator()<T, 1>(); });
}

int width_of(const Tensor& rows) { return static_cast<int>(rows.size(1)); }

std::int64_t parts_of(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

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

void Sublayers::add_linear_gradients(const Tensor& d_output, const Tensor& x, const op::Linear& layer) {
  // First, while the cache still holds the gradient.
  if (!layer.bias.is_absent())
    add_column_sums({.rounded = d_output}, parameters_.view(layer.bias).gradient.data, {}, nullptr);
  add_matmul(view_of(parameters_.view(layer.weight).gradient, parameters_.device()), d_output.t(), x);
}

Tensor Sublayers::drop(const Tensor& x, const KeyedDropout& dropout) const {
  Tensor output = at::empty_like(x);
  with_kernel_for<low_pack>(x.scalar_type(), x.size(1), nullptr, [&]<typename T, int N>() {
    launch(parameters_.device(), x.size(0), width_of(x) / N,
           Drop<T, N>{numbers_of<T>(x), dropout, width_of(x), numbers_of<T>(output)});
  });
  return output;
}

Tensor Sublayers::gate(const op::Gate& op, const Tensor& x, const Tensor& d_output) const {
  const int half = width_of(x) / 2;
  Tensor result = at::empty({x.size(0), d_output.defined() ? x.size(1) : half}, x.options());
  with_kernel_for<low_pack>(x.scalar_type(), half, nullptr, [&]<typename T, int N>() {
    launch(parameters_.device(), x.size(0), half / N,
           ApplyGate<T, N>{numbers_of<T>(x), numbers_of<T>(d_output), half, op.function == Activation::gelu,
                           numbers_of<T>(result)});
  });
  return result;
}

Tensor Sublayers::rotate(const op::Rotate& op, const Tensor& x, const Turns& turns, float direction) const {
  Tensor output = at::empty_like(x);
  with_kernel_for<row_pack>(x.scalar_type(), op.width / 2, nullptr, [&]<typename T, int N>() {
    launch(parameters_.device(), x.size(0), width_of(x) / 2 / N,
           RotateHeads<T, N>{numbers_of<T>(x), numbers_of<float>(turns.cosines), numbers_of<float>(turns.sines),
                             direction, op.width / 2, op.heads, width_of(x), numbers_of<T>(output)});
  });
  return output;
}

Stream Sublayers::add_and_norm(const Tensor& residual, const Tensor& added, const op::LayerNorm& op, bool gives_exact,
                               NormRecord& record) const {
  const LayerNorm layer = parameters_.view(op);
  record.standardized = at::empty_like(residual);
  record.inverse_deviations = at::empty({residual.size(0)}, residual.options());
  const bool rounds = matmul_type() != at::kFloat;
  const Tensor exact = gives_exact && rounds ? at::empty_like(residual) : Tensor();
  const Tensor rounded = at::empty_like(residual, matmul_type());
  with_kernel_for<row_pack>(matmul_type(), residual.size(1), layer.scale.value.data, [&]<typename Low, int N>() {
    launch(
        parameters_.device(), residual.size(0), width_of(residual) / N,
        AddAndNorm<Low, N>{numbers_of<float>(residual), numbers_of<Low>(added), record.dropout, layer.scale.value.data,
                           layer.shift.value.data, layer.eps, width_of(residual), layer.centres,
                           numbers_of<float>(record.standardized), numbers_of<float>(record.inverse_deviations),
                           numbers_of<float>(exact), numbers_of<Low>(rounded)});
  });
  return {rounds ? exact : rounded, rounded};
}

std::pair<Tensor, Tensor> Sublayers::add_and_norm_backward(const Stream& gradient, const Tensor& d_bypass,
                                                           const NormRecord& record, const op::LayerNorm& op) {
  const LayerNorm layer = parameters_.view(op);
  const Tensor d_residual = at::empty_like(record.standardized);
  const Tensor d_added = at::empty_like(d_residual, matmul_type());
  with_kernel_for<row_pack>(matmul_type(), d_added.size(1), layer.scale.value.data, [&]<typename Low, int N>() {
    launch(parameters_.device(), d_added.size(0), width_of(d_added) / N,
           AddAndNormBackward<Low, N>{{numbers_of<float>(gradient.exact), numbers_of<Low>(gradient.rounded)},
                                      numbers_of<float>(record.standardized),
                                      numbers_of<float>(record.inverse_deviations),
                                      record.dropout,
                                      layer.scale.value.data,
                                      width_of(d_added),
                                      layer.centres,
                                      numbers_of<float>(d_bypass),
                                      numbers_of<float>(d_residual),
                                      numbers_of<Low>(d_added)});
  });
  if (parameters_.trains(op.scale))
    add_column_sums(gradient, layer.shift.gradient.data, record.standardized, layer.scale.gradient.data);
  return {d_residual, d_added};
}

void Sublayers::add_column_sums(const Stream& gradient, float* total, const Tensor& factors, float* weighted_total) {
  const Tensor& rows = gradient.exact.defined() ? gradient.exact : gradient.rounded;
  const int width = width_of(rows);
  const std::int64_t chunks = parts_of(rows.size(0), chunk_rows);
  const auto is_in_the_way = [&](const std::pair<Tensor, float*>& waiting) {
    const auto overlaps = [&](const float* start) {
      return start != nullptr && start < waiting.second + waiting.first.size(1) && waiting.second < start + width;
    };
    return overlaps(total) || overlaps(weighted_total);
  };
  if (unfinished_.size() + 2 > AddChunkSums::most || std::ranges::any_of(unfinished_, is_in_the_way))
    finish_gradients();
  const auto sums_for = [&](float* to) -> float* {
    if (to == nullptr) return nullptr;
    return numbers_of<float>(
        unfinished_.emplace_back(at::empty({chunks, width}, floats_on(parameters_.device())), to).first);
  };
  with_kernel_for<row_pack>(matmul_type(), width, nullptr, [&]<typename Low, int N>() {
    launch(parameters_.device(), chunks * parts_of(width, team_columns), team_columns / N,
           SumChunks<Low, N>{{numbers_of<float>(gradient.exact), numbers_of<Low>(gradient.rounded)},
                             numbers_of<float>(factors),
                             rows.size(0),
                             width,
                             sums_for(total),
                             sums_for(weighted_total)});
  });
}

void Sublayers::finish_gradients() {
  if (unfinished_.empty()) return;
  AddChunkSums kernel{};
  for (std::size_t i = 0; i < unfinished_.size(); ++i) {
    const auto& [sums, total] = unfinished_[i];
    kernel.of[i] = {numbers_of<float>(sums), total, static_cast<int>(sums.size(0)), width_of(sums)};
    kernel.teams_each = std::max(kernel.teams_each, static_cast<int>(parts_of(sums.size(1), team_columns)));
  }
  launch(parameters_.device(), std::ssize(unfinished_) * kernel.teams_each, team_columns, kernel);
  unfinished_.clear();
}

}  // namespace sweepmap::engine
