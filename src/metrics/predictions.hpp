// One scoring's outputs in a dataset's own labels, and what a run has made of each row over its epochs.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "data/dataset.hpp"

namespace sweepmap {

constexpr std::int32_t not_recorded = -2;

struct Predictions {
  std::span<const float> logits;  // [row, class]. Empty if only labels were stored.
  std::vector<int> label_of_class;
  std::span<const std::int32_t> gold;
  std::vector<std::int32_t> label;
  std::vector<double> probability;  // Of the gold label, which may be several classes. Empty without logits.

  // Fills the last two from the first three. The prediction is the head's best class, the first of equals, and only
  // then a label. Rows of equal logits get equal bits.
  void apply_softmax();
  [[nodiscard]] std::span<const float> logits_of(std::size_t row) const {
    return logits.subspan(row * label_of_class.size(), label_of_class.size());
  }
  // Of the classes that mean that label against all, also where a double could not hold it.
  [[nodiscard]] double log_probability(std::size_t row, int wanted) const;
  [[nodiscard]] double log_odds(std::size_t row, int wanted) const;
  [[nodiscard]] bool counts(std::size_t row) const { return gold[row] != unlabelled && label[row] != not_recorded; }
};

// Training dynamics (Swayamdipta et al. 2020), for data maps and for `keep` and `repeat` alike.
struct RowDynamics {
  double confidence = 0;  // The mean of p(gold).
  double squares = 0;     // Of its deviations.
  std::int32_t epochs = 0, correctness = 0, forgetfulness = 0;
  bool is_right = false;

  // Welford's update, which keeps a variability near 0 exact.
  void add(double probability, bool is_right_now) {
    const double step = probability - confidence;
    confidence += step / ++epochs;
    squares += step * (probability - confidence);
    correctness += static_cast<int>(is_right_now);
    forgetfulness += static_cast<int>(is_right > is_right_now);
    is_right = is_right_now;
  }
  [[nodiscard]] double variability() const { return std::sqrt(squares / epochs); }
};

}  // namespace sweepmap
