#include "metrics/ranking.hpp"

#include <algorithm>

namespace sweepmap {

RowTerms ranking_terms(const Predictions& predictions, const MetricContext& context) {
  if (context.positive < 0 || predictions.logits.empty()) return {};
  const std::size_t rows = predictions.gold.size();
  RowTerms terms{.bin = Rows(rows, -1), .value = std::vector<double>(rows)};
  // By log odds, as the probabilities of sure rows round to one number.
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t row = 0; row < rows; ++row) {
    if (predictions.counts(row)) ranked.emplace_back(-predictions.log_odds(row, context.positive), row);
  }
  std::ranges::sort(ranked);
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    const auto [score, row] = ranked[i];
    if (i > 0 && score != ranked[i - 1].first) ++terms.bins;
    terms.bin[row] = static_cast<std::int32_t>(terms.bins - 1);
    terms.value[row] = predictions.gold[row] == context.positive ? 1 : 0;
  }
  return terms;
}

// The share of pairs of a positive and another row that are in order, with half of those that tie.
double roc_auc(const Totals& totals) {
  double positives = 0;
  double others = 0;
  double in_order = 0;
  for (std::size_t bin = 0; bin < totals.counts.size(); ++bin) {
    const double here = totals.counts[bin] - totals.sums[bin];
    in_order += here * (positives + totals.sums[bin] / 2);
    positives += totals.sums[bin];
    others += here;
  }
  return in_order / (positives * others);
}

// The mean, over the positive rows, of the precision down to each one's score.
double average_precision(const Totals& totals) {
  double positives = 0;
  double rows = 0;
  double sum = 0;
  for (std::size_t bin = 0; bin < totals.counts.size(); ++bin) {
    positives += totals.sums[bin];
    rows += totals.counts[bin];
    if (totals.sums[bin] > 0) sum += totals.sums[bin] * positives / rows;
  }
  return positives < rows ? sum / positives : NAN;
}

}  // namespace sweepmap
