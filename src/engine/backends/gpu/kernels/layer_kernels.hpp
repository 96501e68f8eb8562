// What lies between a layer's matmuls. `Low` is the matmuls' type, and a lane takes N columns at once.
#pragma once

#include <cmath>
#include <cstdint>

#include "engine/backends/gpu/kernels/pack.hpp"
#include "engine/backends/gpu/kernels/team.hpp"
#include "engine/dropout_mask.hpp"

namespace sweepmap::engine {

// Dropout at one place of the network. The keys are in memory, so recorded work draws new masks.
struct KeyedDropout {
  const std::uint64_t* row_keys;
  std::uint32_t first_index;  // Places share the keys, and each has its own range of their masks.
  DropoutMask rate;

  [[nodiscard]] float operator()(std::uint64_t key, int column) const {
    return DropoutMask{key, rate.threshold, rate.scale}(first_index + column);
  }
};

// Dropout by itself, which is also its own backward pass. A team for each row.
template <typename T, int N>
struct Drop {
  const T* input;
  KeyedDropout dropout;
  int width;
  T* output;

  void operator()(const Team& team) const {
    const std::int64_t row = team.index * width;
    const std::uint64_t key = dropout.row_keys[team.index];
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      auto x = load<N>(input + row + column);
      for (int i = 0; i < N; ++i) x.at[i] *= dropout(key, column + i);
      store(output + row + column, x);
    }
  }
};

// LayerNorm(residual + dropout(branch)). A team for each row.
template <typename Low, int N>
struct AddAndNorm {
  const float* residual;
  const Low* branch;
  KeyedDropout dropout;
  const float* scale;
  const float* shift;
  float eps;
  int width;
  float* standardized;
  float* inverse_deviations;
  float* output;
  Low* rounded_output;

  void operator()(const Team& team) const {
    const std::int64_t row = team.index * width;
    const std::uint64_t key = dropout.row_keys[team.index];
    float total = 0;
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      auto x = load<N>(residual + row + column);
      const auto added = load<N>(branch + row + column);
      for (int i = 0; i < N; ++i) total += x.at[i] += added.at[i] * dropout(key, column + i);
      store(standardized + row + column, x);
    }
    const float mean = team.sum(total) / static_cast<float>(width);
    float squares = 0;
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      for (const float x : load<N>(standardized + row + column).at) squares += (x - mean) * (x - mean);
    }
    const float inverse_deviation = 1 / std::sqrt(team.sum(squares) / static_cast<float>(width) + eps);
    if (team.lane == 0) inverse_deviations[team.index] = inverse_deviation;
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      auto x = load<N>(standardized + row + column);
      const auto scales = load<N>(scale + column);
      auto y = load<N>(shift + column);
      for (int i = 0; i < N; ++i) {
        x.at[i] = (x.at[i] - mean) * inverse_deviation;
        y.at[i] += x.at[i] * scales.at[i];
      }
      store(standardized + row + column, x);
      store(output + row + column, y);
      store(rounded_output + row + column, y);
    }
  }
};

// AddAndNorm has two outputs, so its gradient comes in two parts.
template <typename Low, int N>
struct GradientParts {
  const float* d_output;
  const Low* d_rounded_output;

  [[nodiscard]] Pack<float, N> at(std::int64_t place) const {
    auto sum = load<N>(d_output + place);
    const auto other = load<N>(d_rounded_output + place);
    for (int i = 0; i < N; ++i) sum.at[i] += other.at[i];
    return sum;
  }
};

// A team for each row.
template <typename Low, int N>
struct AddAndNormBackward {
  GradientParts<Low, N> gradient;
  const float* standardized;
  const float* inverse_deviations;
  KeyedDropout dropout;
  const float* scale;
  int width;
  float* d_residual;
  Low* d_branch;

  void operator()(const Team& team) const {
    const std::int64_t row = team.index * width;
    const std::uint64_t key = dropout.row_keys[team.index];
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
    const float mean = team.sum(total) / static_cast<float>(width);
    const float through_variance = team.sum(along_x) / static_cast<float>(width);
    for (int column = team.lane * N; column < width; column += team.lanes * N) {
      auto g = scaled_gradient(row, column);
      const auto x = load<N>(standardized + row + column);
      for (int i = 0; i < N; ++i) g.at[i] = (g.at[i] - mean - x.at[i] * through_variance) * inverse_deviation;
      store(d_residual + row + column, g);
      for (int i = 0; i < N; ++i) g.at[i] *= dropout(key, column + i);
      store(d_branch + row + column, g);
    }
  }

  [[nodiscard]] Pack<float, N> scaled_gradient(std::int64_t row, int column) const {
    auto g = gradient.at(row + column);
    const auto scales = load<N>(scale + column);
    for (int i = 0; i < N; ++i) g.at[i] *= scales.at[i];
    return g;
  }
};

template <int N>
void add_over_lanes(const Team& team, const Pack<float, N>& shares, float* sums) {
  Pack<float, N> totals;
  for (int i = 0; i < N; ++i) totals.at[i] = team.sum(shares.at[i]);
  if (team.lane != 0) return;
  for (int i = 0; i < N; ++i) sums[i] += totals.at[i];
}

// A team for each N columns.
template <typename Low, int N>
struct AddNormGradients {
  GradientParts<Low, N> gradient;
  const float* standardized;
  std::int64_t rows;
  int width;
  float* scale_gradient;
  float* shift_gradient;

  void operator()(const Team& team) const {
    const std::int64_t column = team.index * N;
    Pack<float, N> d_scale{};
    Pack<float, N> d_shift{};
    for (std::int64_t row = team.lane; row < rows; row += team.lanes) {
      const auto g = gradient.at(row * width + column);
      const auto x = load<N>(standardized + row * width + column);
      for (int i = 0; i < N; ++i) {
        d_scale.at[i] += g.at[i] * x.at[i];
        d_shift.at[i] += g.at[i];
      }
    }
    add_over_lanes(team, d_scale, scale_gradient + column);
    add_over_lanes(team, d_shift, shift_gradient + column);
  }
};

// A team for each N columns.
template <typename Low, int N>
struct AddBiasGradient {
  const Low* gradient;
  std::int64_t rows;
  int width;
  float* bias_gradient;

  void operator()(const Team& team) const {
    const std::int64_t column = team.index * N;
    Pack<float, N> sums{};
    for (std::int64_t row = team.lane; row < rows; row += team.lanes) {
      const auto g = load<N>(gradient + row * width + column);
      for (int i = 0; i < N; ++i) sums.at[i] += g.at[i];
    }
    add_over_lanes(team, sums, bias_gradient + column);
  }
};

// A team for each token. Only a word's first token has its sum, so no two teams write to one row.
struct AddWordGradients {
  const float* sums;
  const std::int32_t* words;
  const std::int32_t* firsts;
  std::int64_t padding_row;
  std::int64_t width;
  float* gradients;

  void operator()(const Team& team) const {
    const std::int64_t word = words[team.index];
    if (firsts[team.index] != team.index || word == padding_row) return;
    for (std::int64_t i = team.lane; i < width; i += team.lanes)
      gradients[word * width + i] += sums[team.index * width + i];
  }
};

}  // namespace sweepmap::engine
