// The metrics that need more of a row than its prediction, and every metric's terms for the bootstrap.
#pragma once

#include <tuple>

#include "analysis/results/predictions.hpp"
#include "analysis/scores/row_terms.hpp"
#include "analysis/scores/slices.hpp"

namespace sweepmap::analysis {

constexpr std::size_t calibration_bins = 15;

// Bin i reaches from i / 15, not included, to (i + 1) / 15.
std::int32_t calibration_bin(double confidence);

// A run's outputs on a dataset, at one moment.
struct Scoring {
  const Cell* cell;
  std::string dataset;
  Moment moment;
};

// Groups may overlap. Rows that are in the same ones are of one kind.
struct Membership {
  Rows kind_of_row;  // Negative for a row in none.
  std::vector<Rows> kinds_of_group;
};

class RowMetrics {
 public:
  explicit RowMetrics(Sweep& sweep) : sweep_(sweep) {}

  // Nothing if the run lacks what the metric needs. `groups` are for the worst group.
  std::optional<RowTerms> terms(const Scoring& scoring, const std::string& metric, const Membership& groups = {});
  double value(const Scoring& scoring, const std::string& metric, const Slices& slices, RowPart part,
               std::size_t slice);
  // Fitted on the dev rows at that moment. NaN if the run has no logits of them.
  double temperature(const Cell& cell, Moment moment);

 private:
  std::optional<RowTerms> terms_of_confidence(const Scoring& scoring, const std::string& metric);
  // Reads the dev set, and gives those of its rows that have logits.
  Rows read_dev(PredictionReader& reader, const Cell& cell, Moment moment);
  std::vector<double> sorted_dev_scores(const Cell& cell, Moment moment, bool by_energy);

  Sweep& sweep_;
  std::map<std::tuple<const Run*, std::string, Moment>, double> temperatures_;
  // By run, dev set, dataset, moment, metric and part: the value of each slice.
  std::map<std::tuple<const Run*, std::string, std::string, Moment, std::string, RowPart>, std::vector<double>> values_;
};

}  // namespace sweepmap::analysis
