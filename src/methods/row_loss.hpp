// Every loss but group DRO is cross-entropy with targets, weights and offsets that depend only on the row and the step.
// They are worked out here, on the host, and need nothing from the device. docs/methods.md has the formulas.
#pragma once

#include <optional>
#include <span>

#include "engine/objectives/objective.hpp"
#include "methods/balance.hpp"
#include "methods/probabilities.hpp"
#include "settings/method_settings.hpp"

namespace sweepmap {

struct RowLoss {
  ObjectiveSettings objective;
  int classes = 0;
  std::optional<LogProbabilities> bias, teacher;
  std::vector<double> weights;   // Of every row; empty for 1.
  std::optional<Groups> groups;  // Of group DRO.

  [[nodiscard]] int group_count() const { return groups ? static_cast<int>(groups->count()) : 1; }
  // For one whole batch. `labels` has the classes that each row may be of: one, or of a partial label several.
  // `progress` goes from 0 at the run's first step to 1 at its last.
  [[nodiscard]] RowInputs inputs(std::span<const std::int32_t> rows, const std::vector<std::span<const int>>& labels,
                                 double progress) const;
};

}  // namespace sweepmap
