// The gradients that are sums over tokens: of biases, norms and embeddings. The order of every sum is fixed.
#pragma once

#include <cstdint>

#include "engine/backends/gpu/kernels/norm_kernels.hpp"

namespace sweepmap::engine {

// A column is summed in chunks of so many rows, and then over its chunks. So a warp reads along a row, and a lane has
// all of a chunk's loads under way at once.
constexpr int chunk_rows = 16;
constexpr int team_columns = 256;

// A team for each chunk's `team_columns`.
template <typename Low, int N>
struct SumChunks {
  GradientParts<Low, N> gradient;
  const float* factors;  // Null unless there are `weighted_sums`.
  std::int64_t rows;
  int width;
  float* sums;           // [chunk, column], or null.
  float* weighted_sums;  // The same, of the gradient times the factors.

  void operator()(const Team& team) const {
    const int teams_across = (width + team_columns - 1) / team_columns;
    const std::int64_t chunk = static_cast<int>(team.index) / teams_across;
    const int first = static_cast<int>(team.index) % teams_across * team_columns;
    for (int column = first + team.lane * N; column < first + team_columns && column < width;
         column += team.lanes * N) {
      Pack<float, N> sum{};
      Pack<float, N> weighted{};
      if (gradient.d_output != nullptr) add_rows(gradient.d_output, chunk, column, sum, weighted);
      if (gradient.d_rounded_output != nullptr) add_rows(gradient.d_rounded_output, chunk, column, sum, weighted);
      store_if(sums, chunk * width + column, sum);
      store_if(weighted_sums, chunk * width + column, weighted);
    }
  }

  // Past the last row it reads that one again, as a branch would make each load wait for the one before.
  template <typename T>
  void add_rows(const T* part, std::int64_t chunk, int column, Pack<float, N>& sum, Pack<float, N>& weighted) const {
    const std::int64_t first = chunk * chunk_rows;
    const auto place = [&](int row) { return (first + row < rows ? first + row : rows - 1) * width + column; };
    Pack<float, N> read[chunk_rows];
    for (int row = 0; row < chunk_rows; ++row) read[row] = load<N>(part + place(row));
    for (int row = 0; row < chunk_rows; ++row) {
      for (int i = 0; i < N; ++i) sum.at[i] += read[row].at[i] = first + row < rows ? read[row].at[i] : 0;
    }
    if (factors == nullptr) return;
    for (int row = 0; row < chunk_rows; ++row) {
      const auto x = load<N>(factors + place(row));
      for (int i = 0; i < N; ++i) weighted.at[i] += read[row].at[i] * x.at[i];
    }
  }
};

struct ChunkSums {
  const float* sums;
  float* total;
  int chunks;
  int width;
};

// Finishes many sums in one launch, no two of which add to the same numbers. A team for each one's `team_columns`.
struct AddChunkSums {
  static constexpr int most = 48;

  ChunkSums of[most];
  int teams_each;

  void operator()(const Team& team) const {
    const ChunkSums& own = of[team.index / teams_each];
    const int first = static_cast<int>(team.index % teams_each) * team_columns;
    for (int column = first + team.lane; column < first + team_columns && column < own.width; column += team.lanes) {
      own.total[column] += strided_sum<float>(own.sums + column, own.chunks, own.width);
    }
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
