// A metric as what each row adds to it, so that it can be taken of any rows, each any number of times: a slice, the
// held-out rows, or a draw of the bootstrap.
#pragma once

#include "metrics/predictions.hpp"

namespace sweepmap {

// Groups may overlap. Rows that are in the same ones are of one kind.
struct Membership {
  Rows kind_of_row;  // Negative for a row in none.
  std::vector<Rows> kinds_of_group;

  // From [row, entry], with -1 for none.
  static Membership of(const std::vector<std::int32_t>& groups, std::size_t rows);
};

// What a metric may need beside a set's predictions.
struct MetricContext {
  std::size_t labels = 0;
  int positive = -1;  // The label that a metric of one class is of.
  const Membership* groups = nullptr;
  std::span<const std::int32_t> clusters;  // Of each row. None has both held-out rows and others.
  const Predictions* dev = nullptr;
  Rows dev_rows;
};

// The label that F1 and ROC AUC are of: the one asked for, or one of a set with two. Else -1.
int label_of_interest(const LabelSet& labels, const std::string& asked = "");

struct LabelPair {
  std::int32_t gold, predicted;
};

struct RowTerms {
  std::size_t bins = 1;
  std::vector<std::int32_t> bin;  // Of each row. Negative if it does not count; empty if the metric has no value.
  std::vector<double> value;      // Of each row; empty if counts are enough.
  MetricContext context;
  std::vector<LabelPair> pairs;  // Of each bin, for a confusion matrix.
  double temperature = NAN;
};

// Of some rows: how many each bin has, and the sum of their values.
struct Totals {
  const RowTerms& terms;
  std::vector<double> counts = std::vector<double>(terms.bins), sums = counts;

  void add(std::size_t row) {
    if (terms.bin[row] < 0) return;
    counts[terms.bin[row]] += 1;
    if (!terms.value.empty()) sums[terms.bin[row]] += terms.value[row];
  }
};

// A bin for each pair of a gold label and a prediction that some row has.
RowTerms confusion_terms(const Predictions& predictions, const MetricContext& context);

struct Confusion {
  explicit Confusion(const Totals& totals);

  std::vector<double> gold, predicted, right;  // By label.
  double rows = 0, all_right = 0, unrecorded = 0;
  double labels_with_rows = 0;
};

// Two bins for each kind of row: its wrong rows, and its right ones.
RowTerms group_terms(const Predictions& predictions, const MetricContext& context);

struct WorstGroup {
  double accuracy = NAN, rows = 0;
  int group = -1;
};
WorstGroup worst_group(const Totals& totals);

}  // namespace sweepmap
