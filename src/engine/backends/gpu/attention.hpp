#pragma once

#include "engine/backends/bucket_inputs.hpp"

namespace sweepmap::engine {

// dropout(softmax(Q Kᵀ / √d)) V within each of a bucket's sequences.
// From [token, query or key or value, head, column] to [token, head, column].
Tensor attend_in_bucket(const Tensor& projections, const BucketInputs& inputs, double dropout);

}  // namespace sweepmap::engine
