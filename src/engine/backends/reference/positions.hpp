// What the ops make of tokens' positions, in ATen. All is computed on the device, so that it can be recorded.
#pragma once

#include "engine/graph/ops.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {

// [token, 1, half a head]
Tensor rotation_angles(const op::Rotate& op, const Tensor& positions);
Tensor rotated(const op::Rotate& op, const Tensor& x, const Tensor& positions);

// [query, key]: the query's position minus the key's. `like` gives the device.
Tensor distances_between(std::int64_t queries, std::int64_t keys, const Tensor& like);
// From 1 - longest to longest - 1.
Tensor all_distances(std::int64_t longest, const Tensor& like);
// Whether the query sees the key, at each distance.
Tensor is_in_sight(const op::Attention& op, const Tensor& distances);

// For each distance, its row in MPNet's table, or in DeBERTa's of so many rows.
Tensor bias_buckets(const Tensor& distances);
Tensor log_buckets(const op::ByDistance& op, std::int64_t rows, const Tensor& distances);

}  // namespace sweepmap::engine
