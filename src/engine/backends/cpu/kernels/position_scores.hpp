// What the tokens' positions do to a block's scores, before these are scaled.
#pragma once

#include "engine/backends/cpu/kernels/attention_block.hpp"

namespace sweepmap::engine {

// Under a causal mask or a window.
void hide_keys_out_of_sight(const Block& block, Matrix scores);

void add_relative_bias(const Block& block, float scale, Matrix scores, Workspace& scratch);
// Adds to a number for each bucket.
void sum_by_bucket(const Block& block, float scale, Matrix d_scores, float* sums, Workspace& scratch);

void add_distance_scores(const Block& block, const Projections& inputs, Matrix scores, Workspace& scratch);
// Adds to the gradients of the queries and keys, and writes the sequence's share of that of the distances.
void distance_scores_backward(const Block& block, const Projections& inputs, Matrix d_scores,
                              const Projections& gradients, Matrix partial_sums, Workspace& scratch);
// In the order of the sequences.
void sum_distance_gradients(const TokenLayout& tokens, Matrix partial_sums, Matrix d_distances);

}  // namespace sweepmap::engine
