#include "analysis/dynamics/dynamics.hpp"

#include <algorithm>

namespace sweepmap::analysis {

RowPart part_in_play(const std::vector<RowPart>& parts, const SetInRole& set) {
  return set.is_for_scoring && std::ranges::count(parts, RowPart::held_out) > 0 ? RowPart::held_out : RowPart::all;
}

Rows rows_in_play(Sweep& sweep, const Run& run, const SetInRole& set) {
  const std::vector<RowPart> parts = sweep.parts(run, set.name);
  const RowPart wanted = part_in_play(parts, set);
  const std::vector<std::int32_t>& gold = sweep.examples(set.name).gold();
  Rows rows;
  for (std::int32_t row = 0; row < std::ssize(gold); ++row) {
    if (gold[row] != unlabelled && (parts.empty() || parts[row] == wanted)) rows.push_back(row);
  }
  return rows;
}

bool follow_dynamics(Sweep& sweep, const Cell& cell, const SetInRole& set, const DynamicsVisitor& visit) {
  const Rows rows = rows_in_play(sweep, *cell.run, set);
  const std::vector<std::int32_t>& gold = sweep.examples(set.name).gold();
  std::vector<RowDynamics> all(gold.size());
  PredictionReader reader(sweep);
  int epochs_before = 0;
  for (const int epoch : cell.run->epochs_of_set.at(set.name)) {
    const Predictions& predictions = reader.read(cell, epoch, set.name);
    if (predictions.probability.empty()) return false;
    for (const std::int32_t row : rows) {
      RowDynamics& own = all[row];
      // A mean over fewer epochs would pass for one over all, so a row is out from the first epoch that lacks it.
      if (predictions.label[row] == not_recorded || own.epochs < epochs_before) {
        own = {};
        continue;
      }
      own.add(predictions.probability[row], predictions.label[row] == gold[row]);
    }
    visit(epoch, all, predictions);
    ++epochs_before;
  }
  return true;
}

}  // namespace sweepmap::analysis
