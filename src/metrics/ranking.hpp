// Metrics of how well one label's probability ranks the rows that have it above the others.
#pragma once

#include "metrics/row_terms.hpp"

namespace sweepmap {

// A bin for each score, the highest first. A row's value is 1 if it has the positive label.
RowTerms ranking_terms(const Predictions& predictions, const MetricContext& context);

double roc_auc(const Totals& totals);
double average_precision(const Totals& totals);

}  // namespace sweepmap
