// LayerNorm and RMSNorm. `Low` is the matmuls' type. A team for each row, and N columns for a lane.
#pragma once

#include <cmath>
#include <cstdint>

#include "engine/backends/gpu/kernels/row_kernels.hpp"

namespace sweepmap::engine {

// norm(residual + dropout(branch)). The branch, the shift and the output in fp32 may be null.
template <typename Low, int N>
struct AddAndNorm {
  const float* residual;
  const Low* branch;
  KeyedDropout dropout;
  const float* scale;
  const float* shift;
  float eps;
  int width;
  bool centres;
  float* standardized;
  float* inverse_deviations;
  float* output;
  Low* rounded_output;

  void operator()(const Team& team) const {
    const std::int64_t row = team.index * width;
    const DropoutMask mask = dropout.of_row(team.index);
    const float* sums = branch != nullptr ? standardized : residual;
    float total = 0;
    for (int column = team.lane * N; column < width && (centres || branch != nullptr); column += team.lanes * N) {
      auto x = load<N>(residual + row + column);
      const auto added = load_if<N>(branch, row + column);
      for (int i = 0; i < N; ++i) total += x.at[i] += added.at[i] * mask(dropout.first_index + column + i);
      if (branch != nullptr) store(standardized + row + column, x);
    }
    const float mean = centres ? team.sum(total) / static_cast<float>(width) : 0;
    float squares = 0;
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      for (const float x : load<N>(sums + row + column).at) squares += (x - mean) * (x - mean);
    }
    const float inverse_deviation = 1 / std::sqrt(team.sum(squares) / static_cast<float>(width) + eps);
    if (team.lane == 0) inverse_deviations[team.index] = inverse_deviation;
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      auto x = load<N>(sums + row + column);
      const auto scales = load<N>(scale + column);
      auto y = load_if<N>(shift, column);
      for (int i = 0; i < N; ++i) {
        x.at[i] = (x.at[i] - mean) * inverse_deviation;
        y.at[i] += x.at[i] * scales.at[i];
      }
      store(standardized + row + column, x);
      store_if(output, row + column, y);
      store(rounded_output + row + column, y);
    }
  }
};

// AddAndNorm has two outputs, so its gradient comes in two parts. Either may be null.
template <typename Low, int N>
struct GradientParts {
  const float* d_output;
  const Low* d_rounded_output;

  [[nodiscard]] Pack<float, N> at(std::int64_t place) const {
    auto sum = load_if<N>(d_output, place);
    const auto other = load_if<N>(d_rounded_output, place);
    for (int i = 0; i < N; ++i) sum.at[i] += other.at[i];
    return sum;
  }
};

template <typename Low, int N>
struct AddAndNormBackward {
  GradientParts<Low, N> gradient;
  const float* standardized;
  const float* inverse_deviations;
  KeyedDropout dropout;
  const float* scale;
  int width;
  bool centres;
  const float* d_bypass;  // What reaches the sum from its other readers, or null.
  float* d_residual;
  Low* d_branch;

  void operator()(const Team& team) const {
    const std::int64_t row = team.index * width;
    const DropoutMask mask = dropout.of_row(team.index);
    const float inverse_deviation = inverse_deviations[team.index];
    float total = 0;
    float along_x = 0;
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      const auto g = scaled_gradient(row, column);
      const auto x = load<N>(standardized + row + column);
      for (int i = 0; i < N; ++i) {
        total += g.at[i];
        along_x += g.at[i] * x.at[i];
      }
    }
    const float mean = centres ? team.sum(total) / static_cast<float>(width) : 0;
    const float through_variance = team.sum(along_x) / static_cast<float>(width);
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      const auto g = scaled_gradient(row, column);
      const auto x = load<N>(standardized + row + column);
      auto d = load_if<N>(d_bypass, row + column);
      for (int i = 0; i < N; ++i) d.at[i] += (g.at[i] - mean - x.at[i] * through_variance) * inverse_deviation;
      store(d_residual + row + column, d);
      for (int i = 0; i < N; ++i) d.at[i] *= mask(dropout.first_index + column + i);
      store(d_branch + row + column, d);
    }
  }

  [[nodiscard]] Pack<float, N> scaled_gradient(std::int64_t row, int column) const {
    auto g = gradient.at(row + column);
    const auto scales = load<N>(scale + column);
    for (int i = 0; i < N; ++i) g.at[i] *= scales.at[i];
    return g;
  }
};

}  // namespace sweepmap::engine
