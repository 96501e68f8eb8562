// A step's two passes over the flat buffers, the sum between them, and the decay that words were spared.
// A lane takes N numbers at once.
#pragma once

#include <cmath>
#include <cstdint>

#include "engine/backends/gpu/kernels/pack.hpp"
#include "engine/backends/gpu/kernels/team.hpp"
#include "engine/optimizers/adam_step.hpp"

namespace sweepmap::engine {

// A part of one parameter.
struct Span {
  std::int64_t offset;
  std::int32_t size;
  std::int32_t decays;
};

// A team for each span.
template <int N>
struct SumSquares {
  const Span* spans;
  const float* gradients;
  float* sums;

  void operator()(const Team& team) const {
    const Span span = spans[team.index];
    double own = 0;  // On the CPU one lane has the whole span, too many for a sum in fp32.
    for (int next = team.lane * N; next < span.size; next += team.lanes * N) {
      float squares = 0;
      for (const float g : load<N>(gradients + span.offset + next).at) squares += g * g;
      own += squares;
    }
    const float total = team.sum(static_cast<float>(own));
    if (team.lane == 0) sums[team.index] = total;
  }
};

// One team.
struct FinishNorm {
  const float* sums;
  std::int64_t count;
  double clip;
  float* norm;
  float* clipping;

  void operator()(const Team& team) const {
    const auto total =
        strided_sum<double>(sums + team.lane, (count - team.lane + team.lanes - 1) / team.lanes, team.lanes);
    const double root = std::sqrt(team.sum(total));
    if (team.lane != 0) return;
    *norm = static_cast<float>(root);
    *clipping = clipping_factor(clip, root);
  }
};

// Also clears the gradients, and rounds the new values to bf16 unless `rounded` is null. A team for each span.
template <int N>
struct UpdateValues {
  const Span* spans;
  AdamStep group_step;
  const float* clipping;
  float* values;
  float* gradients;
  float* first_moments;
  float* second_moments;
  Bf16* rounded;

  void operator()(const Team& team) const {
    const Span span = spans[team.index];
    const float factor = *clipping;
    AdamStep step = group_step;
    if (span.decays == 0) step.retained = 1;
    for (int next = team.lane * N; next < span.size; next += team.lanes * N) {
      const std::int64_t place = span.offset + next;
      const auto gradient = load<N>(gradients + place);
      auto value = load<N>(values + place);
      auto first = load<N>(first_moments + place);
      auto second = load<N>(second_moments + place);
      for (int i = 0; i < N; ++i) step.update(gradient.at[i] * factor, value.at[i], first.at[i], second.at[i]);
      store(values + place, value);
      store(gradients + place, Pack<float, N>{});
      store(first_moments + place, first);
      store(second_moments + place, second);
      if (rounded != nullptr) store(rounded + place, value);
    }
  }
};

struct LateRow {
  std::int32_t row;
  std::int32_t owed;  // So many of the last factors.
};

struct LateRows {
  const LateRow* rows;
  const float* end_of_factors;
  float* table;
  int width;
};

// A team for each row.
template <int N>
struct DecayRows {
  LateRows late;

  void operator()(const Team& team) const {
    const LateRow row = late.rows[team.index];
    float* values = late.table + std::int64_t{row.row} * late.width;
    for (int next = team.lane * N; next < late.width; next += team.lanes * N) {
      float numbers[N];
      for (int i = 0; i < N; ++i) numbers[i] = next + i < late.width ? values[next + i] : 0;
      for (const float* factor = late.end_of_factors - row.owed; factor < late.end_of_factors; ++factor) {
#pragma GCC unroll 32
        for (float& number : numbers) number *= *factor;
      }
      for (int i = 0; i < N; ++i) {
        if (next + i < late.width) values[next + i] = numbers[i];
      }
    }
  }
};

}  // namespace sweepmap::engine
