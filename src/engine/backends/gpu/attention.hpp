#pragma once

#include "engine/backends/bucket_inputs.hpp"

namespace sweepmap::engine {

// The op within each of a bucket's sequences, if it adds nothing to the scores.
// From Q, K and V side by side to [token, head, column].
Tensor attend_in_bucket(const op::Attention& op, const Tensor& projections, const BucketInputs& inputs, double dropout);

}  // namespace sweepmap::engine
