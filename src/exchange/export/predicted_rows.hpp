// What a run predicts for each row, by name.
#pragma once

#include <span>

#include "analysis/results/predictions.hpp"
#include "exchange/export/run_choice.hpp"

namespace sweepmap::exchange {

struct PredictedRow {
  std::size_t row = 0;
  const std::string* label = nullptr;
  std::span<const float> logits;
};

// Of the rows that stand for the set in a report, and the unlabelled ones among them. They point into `reader`.
std::vector<PredictedRow> predicted_rows(analysis::Sweep& sweep, analysis::PredictionReader& reader,
                                         const Target& target, const analysis::SetInRole& set);

}  // namespace sweepmap::exchange
