#include "engine/backends/bucket_inputs.hpp"

#include <ATen/ops/empty.h>

#include <bit>
#include <utility>

namespace sweepmap::engine {

BucketInputs::BucketInputs(const Bucket& shape, std::int64_t classes, Device device)
    : bucket(shape),
      buffer_(at::empty({6 * shape.tokens + 1 + shape.sequences * (1 + classes)}, floats_on(device).dtype(at::kInt))) {
  std::int64_t taken = 0;
  const auto take = [&](std::int64_t count) { return buffer_.narrow(0, std::exchange(taken, taken + count), count); };
  dropout_keys = take(2 * bucket.tokens);
  for (Tensor* part : {&input_ids, &token_type_ids, &position_ids, &cells}) *part = take(bucket.tokens);
  offsets = take(bucket.sequences + 1);
  targets = take(bucket.sequences * classes).view(at::kFloat).view({bucket.sequences, classes});
}

void BucketInputs::load(const PackedBatch& batch, std::span<const std::int32_t> labels, float loss_scale) const {
  const FilledBatch filled = fill(batch, bucket);
  std::vector<std::int32_t> numbers(buffer_.numel());
  auto next = numbers.begin();
  const RandomKey key(batch.generator_seed(), "tokens");
  for (std::int64_t half = 0; half < dropout_keys.numel(); ++half) *next++ = static_cast<std::int32_t>(key.bits(half));
  for (const auto* part :
       {&filled.input_ids, &filled.token_type_ids, &filled.position_ids, &filled.cells, &filled.offsets}) {
    next = std::ranges::copy(*part, next).out;
  }
  for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
    next[row * targets.size(1) + labels[row]] = std::bit_cast<std::int32_t>(loss_scale);
  }
  upload_into(buffer_, numbers.data());
}

}  // namespace sweepmap::engine
