// A batch's labels and RowInputs as one matrix, which one copy takes to the device.
// A row of zeros adds nothing to any loss, so zeros can stand for the filler of a bucket.
#pragma once

#include <vector>

#include "engine/engine.hpp"

namespace sweepmap::engine {

namespace row_column {
constexpr int weight = 0;  // With the batch's loss_scale.
constexpr int group = 1;
constexpr int targets = 2;  // One for each class, and then as many offsets.
}  // namespace row_column

constexpr std::int64_t row_table_width(std::int64_t classes) { return row_column::targets + 2 * classes; }

// Throws std::invalid_argument for inputs that do not fit the batch.
std::vector<float> make_row_table(const TrainingBatch& batch, int classes, int groups);

}  // namespace sweepmap::engine
