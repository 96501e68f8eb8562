#include "engine/backends/cpu/kernels/position_scores.hpp"

#include <limits>

#include "engine/backends/cpu/kernels/columns.hpp"
#include "engine/graph/relative_buckets.hpp"

namespace sweepmap::engine {
namespace {

// The rows for the distances within a sequence of n tokens, from 1 - n to n - 1.
Matrix within_reach(Matrix distances, std::int64_t n) {
  return distances.row_range(distances.rows / 2 + 1 - n, 2 * n - 1);
}

Matrix share_of_sequence(Matrix partial_sums, const TokenLayout& tokens, std::int64_t sequence) {
  return partial_sums.row_range(2 * std::int64_t{tokens.offsets[sequence]}, 2 * tokens.length(sequence) - 1);
}

struct DistanceHeads {
  Matrix queries;
  Matrix keys;
};

DistanceHeads heads_of(const Block& block, Matrix distances) {
  const std::int64_t width = distances.columns / 2 / block.attention.op.heads;
  return {distances.column_range(block.head * width, width),
          distances.column_range(distances.columns / 2 + block.head * width, width)};
}

}  // namespace

void hide_keys_out_of_sight(const Block& block, Matrix scores) {
  const op::Attention& op = block.attention.op;
  const std::int64_t count = block.query_count;
  const std::int64_t farthest = op.window > 0 ? op.window : block.key_count;
  constexpr float never = -std::numeric_limits<float>::infinity();
  for (std::int64_t key = 0; key < block.key_count; ++key) {
    float* row = scores.row(key);
    std::fill(row, row + std::clamp<std::int64_t>(op.causal ? key : key - farthest, 0, count), never);
    std::fill(row + std::min(key + farthest + 1, count), row + count, never);
  }
}

// The next two hold a number for each offset of a key from a query, the largest offset first. Then the numbers of one
// key's queries lie side by side, as their scores do.

void add_relative_bias(const Block& block, float scale, Matrix scores, Workspace& scratch) {
  const Matrix by_offset = scratch.take(1, block.key_count + block.query_count - 1);
  for (std::int64_t i = 0; i < by_offset.columns; ++i) {
    by_offset.data[i] =
        block.attention.relative_bias.value.row(relative_bucket(block.key_count - 1 - i))[block.head] / scale;
  }
  for (std::int64_t key = 0; key < block.key_count; ++key) {
    add_bias(block.without_padding(scores).row_range(key, 1),
             by_offset.column_range(block.key_count - 1 - key, block.query_count));
  }
}

void sum_by_bucket(const Block& block, float scale, Matrix d_scores, float* sums, Workspace& scratch) {
  const Matrix by_offset = scratch.take(1, block.key_count + block.query_count - 1);
  std::fill_n(by_offset.data, by_offset.columns, 0.0F);
  for (std::int64_t key = 0; key < block.key_count; ++key) {
    add_bias(by_offset.column_range(block.key_count - 1 - key, block.query_count), d_scores.row_range(key, 1));
  }
  for (std::int64_t i = 0; i < by_offset.columns; ++i)
    sums[relative_bucket(block.key_count - 1 - i)] += by_offset.data[i] / scale;
}

// Both products are [distance, token]. A score takes one number of each, from the row of its distance.
void add_distance_scores(const Block& block, const Projections& inputs, Matrix scores, Workspace& scratch) {
  const std::int64_t n = block.key_count;
  const DistanceHeads distances = heads_of(block, within_reach(inputs.distances, n));
  const Matrix of_queries = scratch.take(2 * n - 1, padded(n));
  const Matrix of_keys = scratch.take_like(of_queries);
  small_gemm(plain(distances.keys), transpose_and_pad(block.of_queries(inputs.queries), scratch), of_queries);
  small_gemm(plain(distances.queries), transpose_and_pad(block.of_keys(inputs.keys), scratch), of_keys);
  for (std::int64_t key = 0; key < n; ++key) {
    for (std::int64_t query = 0; query < n; ++query) {
      const std::int64_t distance = query - key + n - 1;
      scores.row(key)[query] += of_queries.row(distance)[query] + of_keys.row(distance)[key];
    }
  }
}

void distance_scores_backward(const Block& block, const Projections& inputs, Matrix d_scores,
                              const Projections& gradients, Matrix partial_sums, Workspace& scratch) {
  const std::int64_t n = block.key_count;
  const Matrix of_queries = scratch.take(2 * n - 1, n);
  const Matrix of_keys = scratch.take_like(of_queries);
  for (const Matrix x : {of_queries, of_keys}) std::fill_n(x.data, x.rows * x.stride, 0.0F);
  for (std::int64_t key = 0; key < n; ++key) {
    for (std::int64_t query = 0; query < n; ++query) {
      const std::int64_t distance = query - key + n - 1;
      of_queries.row(distance)[query] = of_keys.row(distance)[key] = d_scores.row(key)[query];
    }
  }
  const DistanceHeads distances = heads_of(block, within_reach(inputs.distances, n));
  write_product(transposed(of_queries), distances.keys, block.of_queries(gradients.queries), Write::add, scratch);
  write_product(transposed(of_keys), distances.queries, block.of_keys(gradients.keys), Write::add, scratch);
  const DistanceHeads share =
      heads_of(block, share_of_sequence(partial_sums, block.attention.key_rows, block.sequence));
  small_gemm(plain(of_queries), block.of_queries(inputs.queries), share.keys);
  small_gemm(plain(of_keys), block.of_keys(inputs.keys), share.queries);
}

void sum_distance_gradients(const TokenLayout& tokens, Matrix partial_sums, Matrix d_distances) {
  std::fill_n(d_distances.data, d_distances.rows * d_distances.stride, 0.0F);
  for_each_band(partial_sums, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t sequence = 0; sequence < tokens.sequences(); ++sequence) {
      const Matrix share = share_of_sequence(partial_sums, tokens, sequence).column_range(first, count);
      const Matrix sums = within_reach(d_distances, tokens.length(sequence)).column_range(first, count);
      for (std::int64_t row = 0; row < share.rows; ++row) add_bias(sums.row_range(row, 1), share.row_range(row, 1));
    }
  });
}

}  // namespace sweepmap::engine
