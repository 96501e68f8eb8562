// How sure a head is of each row, in a dataset's own labels. A label that several classes mean has their sum.
#pragma once

#include "metrics/predictions.hpp"

namespace sweepmap {

struct Confidence {
  double of_prediction = 0;  // The probability of the label that the best class means.
  double top = 0;            // That of the best class alone.
  double energy = 0;         // The log-sum-exp of the logits.
  double brier = 0, loss = 0;
  bool is_right_by_sums = false;  // The gold label is the most probable one.
};

class ConfidenceReader {
 public:
  explicit ConfidenceReader(const Predictions& predictions) : predictions_(predictions) {}

  // Of a labelled row with finite logits, which are first divided by the temperature.
  Confidence of(std::size_t row, double temperature = 1);
  // That gives those rows the least loss, from 0.01 to 100.
  double best_temperature(const Rows& rows);

 private:
  const Predictions& predictions_;
  std::vector<double> sums_;
};

}  // namespace sweepmap
