// A bucket's batch on the device: one buffer, which stays where it is and is filled by one copy.
#pragma once

#include <span>

#include "engine/backends/bucket.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {

class BucketInputs {
 public:
  BucketInputs(const Bucket& shape, std::int64_t classes, Device device);

  // With no labels, the targets are zero.
  void load(const PackedBatch& batch, std::span<const std::int32_t> labels, float loss_scale) const;

  Bucket bucket;
  Tensor input_ids, token_type_ids, position_ids, cells, offsets;  // As in FilledBatch.
  Tensor dropout_keys;                                             // 64 random bits for each token.
  // [sequence, class]: the row's weight in the loss at its label, and zero elsewhere and in the filler.
  Tensor targets;

 private:
  Tensor buffer_;
};

}  // namespace sweepmap::engine
