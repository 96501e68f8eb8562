// A bias model of word overlap (Clark et al. 2019, without their word vectors): logistic regression of the positive
// label against the rest.
#pragma once

#include "data/dataset.hpp"
#include "data/row_values.hpp"

namespace sweepmap {

// Of a set of pairs: whether all of text_b's words are in text_a, whether they stand there in a row, their share, and
// the logarithm of how much longer text_a is.
RowValues overlap_features(const Dataset& data);

// The logits of every row, for the positive label and then the rest, from a fit on `rows` alone. If `is_balanced`,
// the two sides weigh the same in it.
std::vector<float> fit_overlap_model(const RowValues& features, const Rows& rows,
                                     const std::vector<std::int32_t>& labels, int positive, bool is_balanced);

}  // namespace sweepmap
