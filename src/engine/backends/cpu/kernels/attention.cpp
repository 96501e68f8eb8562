// Attention for one sequence and head at a time, which fits in the first-level cache.
// Scores are held as [key, query] with the queries padded to whole vectors. The softmax then runs down the columns,
// a vector of queries at once, and needs neither a mask nor a sum across a vector.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "engine/backends/cpu/kernels/copies.hpp"
#include "engine/backends/cpu/kernels/kernels.hpp"
#include "engine/backends/cpu/kernels/small_gemm.hpp"
#include "engine/backends/cpu/kernels/vector.hpp"
#include "engine/backends/cpu/kernels/workspace.hpp"
#include "engine/graph/relative_buckets.hpp"

namespace sweepmap::engine {
namespace {

std::int64_t padded(std::int64_t queries) { return (queries + lanes - 1) / lanes * lanes; }

std::int64_t score_count(const Attention& attention, std::int64_t sequence) {
  return attention.key_rows.length(sequence) * padded(attention.query_rows.length(sequence));
}

// One head of one sequence.
struct Block {
  const Attention& attention;
  std::int64_t sequence;
  std::int64_t head;
  std::int64_t score_offset;
  std::int64_t query_count = attention.query_rows.length(sequence);
  std::int64_t key_count = attention.key_rows.length(sequence);

  [[nodiscard]] Matrix of_queries(Matrix x) const { return part(x, attention.query_rows); }
  [[nodiscard]] Matrix of_keys(Matrix x) const { return part(x, attention.key_rows); }
  [[nodiscard]] Matrix of_scores(Matrix all) const { return {all.data + score_offset, key_count, padded(query_count)}; }
  [[nodiscard]] Matrix without_padding(Matrix scores) const { return scores.column_range(0, query_count); }
  [[nodiscard]] DropoutMask mask() const { return attention.dropout.mask(sequence, head); }

  [[nodiscard]] Matrix part(Matrix x, const TokenLayout& rows) const {
    const std::int64_t width = x.columns / attention.heads;
    return x.row_range(rows.offsets[sequence], rows.length(sequence)).column_range(head * width, width);
  }
};

// Blocks differ in size, so each thread takes the next when it is free. No result depends on which thread that is.
template <typename Body>
void for_each_block(const Attention& attention, const Body& body) {
  std::atomic<std::int64_t> next = 0;
  const std::int64_t blocks = attention.key_rows.sequences() * attention.heads;
  parallel_for(thread_count(), attention.key_rows.count() * attention.heads * lanes, [&](std::int64_t) {
    thread_local Workspace scratch;
    std::int64_t sequence = 0;
    std::int64_t offset = 0;
    for (std::int64_t block = next++; block < blocks; block = next++) {
      for (; sequence < block / attention.heads; ++sequence)
        offset += attention.heads * score_count(attention, sequence);
      const std::int64_t head = block % attention.heads;
      body(Block{attention, sequence, head, offset + head * score_count(attention, sequence)}, scratch.reset());
    }
  });
}

Matrix transpose_and_pad(Matrix x, Workspace& scratch) {
  const Matrix out = scratch.take(x.columns, padded(x.rows));
  transpose(x, out);
  return out;
}

// Turns scores into probabilities, and writes those that dropout keeps to `kept`.
SWEEPMAP_VECTORIZED void softmax(Matrix scores, float scale, DropoutMask mask, Matrix kept) {
  for (std::int64_t first = 0; first < scores.columns; first += lanes) {
    float largest[lanes];
    float total[lanes] = {};
    std::copy_n(scores.data + first, lanes, largest);
    for (std::int64_t key = 1; key < scores.rows; ++key) {
      const float* s = scores.row(key) + first;
#pragma omp simd
      for (int i = 0; i < lanes; ++i) largest[i] = s[i] > largest[i] ? s[i] : largest[i];
    }
    for (std::int64_t key = 0; key < scores.rows; ++key) {
      float* s = scores.row(key) + first;
#pragma omp simd
      for (int i = 0; i < lanes; ++i) {
        s[i] = exp_of_negative((s[i] - largest[i]) * scale);
        total[i] += s[i];
      }
    }
    for (float& sum : total) sum = 1 / sum;
    for (std::int64_t key = 0; key < scores.rows; ++key) {
      float* p = scores.row(key) + first;
      float* out = kept.row(key) + first;
      const std::uint32_t index = attention_index(first, key);
#pragma omp simd
      for (int i = 0; i < lanes; ++i) {
        p[i] *= total[i];
        out[i] = p[i] * mask(index + i);
      }
    }
  }
}

// Turns the gradient of the kept probabilities into that of the scores, and writes `kept` again.
SWEEPMAP_VECTORIZED void softmax_backward(Matrix probabilities, float scale, DropoutMask mask, Matrix gradient,
                                          Matrix kept) {
  for (std::int64_t first = 0; first < gradient.columns; first += lanes) {
    float expected[lanes] = {};
    for (std::int64_t key = 0; key < gradient.rows; ++key) {
      const float* p = probabilities.row(key) + first;
      float* d = gradient.row(key) + first;
      float* out = kept.row(key) + first;
      const std::uint32_t index = attention_index(first, key);
#pragma omp simd
      for (int i = 0; i < lanes; ++i) {
        const float factor = mask(index + i);
        out[i] = p[i] * factor;
        d[i] *= factor;
        expected[i] += d[i] * p[i];
      }
    }
    for (std::int64_t key = 0; key < gradient.rows; ++key) {
      const float* p = probabilities.row(key) + first;
      float* d = gradient.row(key) + first;
#pragma omp simd
      for (int i = 0; i < lanes; ++i) d[i] = scale * p[i] * (d[i] - expected[i]);
    }
  }
}

// The next two hold a number for each offset of a key from a query, the largest offset first. Then the numbers of one
// key's queries lie side by side, as their scores do.

// To scores that are yet to be scaled.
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

float score_scale(Matrix queries) { return 1 / std::sqrt(static_cast<float>(queries.columns)); }

}  // namespace

std::int64_t probability_count(const Attention& attention) {
  std::int64_t count = 0;
  for (std::int64_t s = 0; s < attention.key_rows.sequences(); ++s) count += score_count(attention, s);
  return count * attention.heads;
}

void attend(const Attention& attention, const Projections& inputs, Matrix out, Matrix probabilities) {
  for_each_block(attention, [&](const Block& block, Workspace& scratch) {
    const Matrix queries = block.of_queries(inputs.queries);
    for (const Matrix x : {inputs.keys, inputs.values}) prefetch(block.of_keys(x));
    const Matrix kept = scratch.take(block.key_count, padded(block.query_count));
    const Matrix scores = probabilities.data != nullptr ? block.of_scores(probabilities) : scratch.take_like(kept);
    small_gemm(plain(block.of_keys(inputs.keys)), transpose_and_pad(queries, scratch), scores);
    if (attention.relative_bias.value.data != nullptr) add_relative_bias(block, score_scale(queries), scores, scratch);
    softmax(scores, score_scale(queries), block.mask(), kept);
    small_gemm(transposed(block.without_padding(kept)), block.of_keys(inputs.values), block.of_queries(out));
  });
}

void attend_backward(const Attention& attention, const Projections& inputs, Matrix all_probabilities,
                     Matrix output_gradient, const Projections& gradients) {
  // Each block has sums of its own, so that the order of the additions is fixed.
  const Matrix d_bias = attention.relative_bias.gradient;
  std::vector<float> bucket_sums(attention.key_rows.sequences() * d_bias.rows * d_bias.columns);
  for_each_block(attention, [&](const Block& block, Workspace& scratch) {
    const Matrix queries = block.of_queries(inputs.queries);
    const Matrix d_output = block.of_queries(output_gradient);
    const Matrix probabilities = block.of_scores(all_probabilities);
    for (const Matrix x : {block.of_keys(inputs.values), probabilities, queries, block.of_keys(inputs.keys)})
      prefetch(x);
    const Matrix kept = scratch.take_like(probabilities);
    const Matrix d_padded = scratch.take_like(probabilities);
    small_gemm(plain(block.of_keys(inputs.values)), transpose_and_pad(d_output, scratch), d_padded);
    softmax_backward(probabilities, score_scale(queries), block.mask(), d_padded, kept);
    const Matrix d_scores = block.without_padding(d_padded);
    small_gemm(plain(block.without_padding(kept)), d_output, block.of_keys(gradients.values));
    small_gemm(plain(d_scores), queries, block.of_keys(gradients.keys));
    small_gemm(transposed(d_scores), block.of_keys(inputs.keys), block.of_queries(gradients.queries));
    if (bucket_sums.empty()) return;
    float* sums = &bucket_sums[(block.sequence * attention.heads + block.head) * relative_buckets];
    sum_by_bucket(block, score_scale(queries), d_scores, sums, scratch);
  });
  for (std::int64_t i = 0; i < std::ssize(bucket_sums); ++i) {
    d_bias.row(i % relative_buckets)[i / relative_buckets % attention.heads] += bucket_sums[i];
  }
}

}  // namespace sweepmap::engine
