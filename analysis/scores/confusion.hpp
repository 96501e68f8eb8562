// Accuracy and F1 from counts of predictions.
#pragma once

#include <cmath>
#include <vector>

#include "data/labels.hpp"

namespace sweepmap::analysis {

struct Confusion {
  std::vector<double> gold, predicted, right;  // By label.
  std::int32_t rows = 0, unrecorded = 0;
  double loss = 0;
};

// NaN where a metric has no meaning.
struct SliceScore {
  std::int32_t rows = 0, unrecorded = 0;
  double accuracy = NAN, loss = NAN, f1 = NAN, macro_f1 = NAN;
};

double count_above_zero(const std::vector<double>& counts);

// F1 is as in scikit-learn: the macro mean is over the labels that are gold or predicted.
SliceScore score(const Confusion& sum, const LabelSet& labels);

}  // namespace sweepmap::analysis
