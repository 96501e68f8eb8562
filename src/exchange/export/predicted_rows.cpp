#include "exchange/export/predicted_rows.hpp"

#include <algorithm>

#include "analysis/dynamics/dynamics.hpp"

namespace sweepmap::exchange {

std::vector<PredictedRow> predicted_rows(analysis::Sweep& sweep, analysis::PredictionReader& reader,
                                         const Target& target, const analysis::SetInRole& set) {
  const std::vector<std::int32_t>& labels = reader.read(*target.cell, target.moment, set.name).label;
  const StoredOutputs& stored = reader.stored();
  const std::vector<RowPart> parts = sweep.parts(*target.cell->run, set.name);
  const RowPart wanted = analysis::part_in_play(parts, set);
  if (target.moment.is_within_epoch() && set.name == target.cell->train && wanted != RowPart::held_out)
    throw InputError(
        "{}: its training rows are scored only at an epoch's end, and run {} is taken at {}. Give --epoch last, or a "
        "number.",
        set.name, target.cell->run->id, target.moment.name());
  const Words& names = sweep.examples(set.name).labels().names;
  const std::size_t width = stored.logits.empty() ? 0 : stored.classes.size();
  std::vector<PredictedRow> rows;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (labels[row] == not_recorded || (!parts.empty() && parts[row] != wanted)) continue;
    const auto logits = std::span(stored.logits).subspan(row * width, width);
    const auto best = width == 0 ? stored.predicted[row] : std::ranges::max_element(logits) - logits.begin();
    rows.push_back({row, labels[row] >= 0 ? &names[labels[row]] : &stored.classes[best], logits});
  }
  return rows;
}

}  // namespace sweepmap::exchange
