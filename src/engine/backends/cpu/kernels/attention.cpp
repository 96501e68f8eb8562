#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/backends/cpu/kernels/position_scores.hpp"
#include "engine/graph/relative_buckets.hpp"

namespace sweepmap::engine {
namespace {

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

float score_scale(const Attention& attention, Matrix queries) {
  return 1 / std::sqrt(static_cast<float>(queries.columns * (attention.op.disentangled ? 3 : 1)));
}

}  // namespace

std::int64_t probability_count(const Attention& attention) {
  std::int64_t count = 0;
  for (std::int64_t s = 0; s < attention.key_rows.sequences(); ++s) count += score_count(attention, s);
  return count * attention.op.heads;
}

void attend(const Attention& attention, const Projections& inputs, Matrix out, Matrix probabilities) {
  for_each_block(attention, [&](const Block& block, Workspace& scratch) {
    const Matrix queries = block.of_queries(inputs.queries);
    for (const Matrix x : {inputs.keys, inputs.values}) prefetch(block.of_keys(x));
    const Matrix kept = scratch.take(block.key_count, padded(block.query_count));
    const Matrix scores = probabilities.data != nullptr ? block.of_scores(probabilities) : scratch.take_like(kept);
    small_gemm(plain(block.of_keys(inputs.keys)), transpose_and_pad(queries, scratch), scores);
    if (attention.relative_bias.value.data != nullptr)
      add_relative_bias(block, score_scale(attention, queries), scores, scratch);
    if (attention.op.disentangled) add_distance_scores(block, inputs, scores, scratch);
    if (attention.op.causal || attention.op.window > 0) hide_keys_out_of_sight(block, scores);
    softmax(scores, score_scale(attention, queries), block.mask(), kept);
    small_gemm(transposed(block.without_padding(kept)), block.of_keys(inputs.values), block.of_queries(out));
  });
}

void attend_backward(const Attention& attention, const Projections& inputs, Matrix all_probabilities,
                     Matrix output_gradient, const Projections& gradients, Matrix partial_sums) {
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
    softmax_backward(probabilities, score_scale(attention, queries), block.mask(), d_padded, kept);
    const Matrix d_scores = block.without_padding(d_padded);
    const Write shared = block.head % attention.op.group == 0 ? Write::replace : Write::add;
    write_product(plain(block.without_padding(kept)), d_output, block.of_keys(gradients.values), shared, scratch);
    write_product(plain(d_scores), queries, block.of_keys(gradients.keys), shared, scratch);
    small_gemm(transposed(d_scores), block.of_keys(inputs.keys), block.of_queries(gradients.queries));
    if (attention.op.disentangled) distance_scores_backward(block, inputs, d_scores, gradients, partial_sums, scratch);
    if (bucket_sums.empty()) return;
    float* sums = &bucket_sums[(block.sequence * attention.op.heads + block.head) * relative_buckets];
    sum_by_bucket(block, score_scale(attention, queries), d_scores, sums, scratch);
  });
  if (attention.op.disentangled) sum_distance_gradients(attention.key_rows, partial_sums, gradients.distances);
  for (std::int64_t i = 0; i < std::ssize(bucket_sums); ++i) {
    d_bias.row(i % relative_buckets)[i / relative_buckets % attention.op.heads] += bucket_sums[i];
  }
}

}  // namespace sweepmap::engine
