// The encoder's layers on a bucket, for one pass. The way back is written out, and only attention is left to autograd.
#pragma once

#include <vector>

#include "engine/backends/bucket_inputs.hpp"
#include "engine/backends/gpu/sublayers.hpp"

namespace sweepmap::engine {

class BucketEncoder {
 public:
  BucketEncoder(const Parameters& parameters, const Architecture& architecture, const BucketInputs& inputs,
                bool training);

  // From [token, hidden] to the same, or to [sequence, hidden]: the heads read only first tokens, so the last layer
  // can drop the others.
  Tensor forward(const Tensor& embedded, bool only_first_tokens);
  // After a training pass over only first tokens. Returns the gradient of `embedded`.
  Tensor backward(const Tensor& output_gradient);

 private:
  struct Record {
    Tensor input, projections, attended, middle, expanded, activated;
    NormRecord attention_norm, output_norm;
  };

  KeyedDropout next_dropout(Site site);
  [[nodiscard]] Tensor first_tokens() const;

  const Network& network_;
  const Architecture& architecture_;
  const BucketInputs& inputs_;
  bool training_;
  Sublayers sublayers_;
  std::uint32_t mask_indices_used_ = 0;
  std::vector<Record> records_;
};

}  // namespace sweepmap::engine
