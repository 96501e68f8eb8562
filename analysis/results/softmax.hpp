// From logits to what was predicted and to p(gold). Most of a report's time goes here, so rows go four at a time.
#pragma once

#include <vector>

#include "analysis/results/predictions.hpp"

namespace sweepmap::analysis {

// `labels` has the dataset's label for each class. The prediction is the head's best class, the first of equals, and
// only then a label. Fills the vectors of `out` that are not empty. Rows of equal logits get equal bits.
void apply_softmax(const std::vector<float>& logits, const std::vector<int>& labels,
                   const std::vector<std::int32_t>& gold, Predictions& out);

}  // namespace sweepmap::analysis
