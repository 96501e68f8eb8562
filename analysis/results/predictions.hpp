// One epoch's outputs in a dataset's own labels. Classes meet labels by name, never by position.
#pragma once

#include <string>
#include <vector>

#include "analysis/results/sweep.hpp"

namespace sweepmap::analysis {

constexpr std::int32_t not_recorded = -2;

struct Predictions {
  std::vector<std::int32_t> label;
  // Of the gold label, which may be several classes of the head. Both are empty if only labels were stored.
  std::vector<double> probability;
  std::vector<double> loss;
};

class PredictionReader {
 public:
  enum class Loss { wanted, skipped };

  PredictionReader(Sweep& sweep, Loss loss) : sweep_(sweep), loss_(loss) {}

  // Valid until the next call. Throws InputError if the classes do not fit the labels.
  const Predictions& read(const Cell& cell, Moment moment, const std::string& dataset);
  // What the last `read` found in the file.
  [[nodiscard]] const StoredOutputs& stored() const { return outputs_; }
  // The dataset's label for each of its classes, and whether nothing but numbers says so.
  [[nodiscard]] const std::vector<int>& label_of_class() const { return label_of_class_; }
  [[nodiscard]] bool is_matched_by_number() const { return is_matched_by_number_; }

 private:
  LabelSet head_of(const Cell& cell, const std::string& dataset);

  Sweep& sweep_;
  Loss loss_;
  StoredOutputs outputs_;
  Predictions predictions_;
  std::vector<int> label_of_class_;
  bool is_matched_by_number_ = false;
};

}  // namespace sweepmap::analysis
