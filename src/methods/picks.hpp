// Which rows `keep` and `repeat` take, by what a stage made of them.
#pragma once

#include <span>

#include "common/random.hpp"
#include "metrics/predictions.hpp"
#include "spec/method_spec.hpp"

namespace sweepmap {

// `histories` and `labels` have every row of the set.
void add_epoch(std::vector<RowDynamics>& histories, std::span<const float> logits, const ClassesOfLabel& classes,
               const std::vector<std::int32_t>& labels);

// Whether the rule looks at the epochs before the one that is named.
bool needs_earlier_epochs(PickRows rows);

// Of `pool`; both ascend. Ties go by row number. The pick's amount may not be more than the pool.
Rows pick_rows(const Pick& pick, const Rows& pool, const std::vector<RowDynamics>& histories,
               const std::vector<std::int32_t>& labels, RandomKey key);

}  // namespace sweepmap
