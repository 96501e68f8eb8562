// Rows that belong together, such as a review and its revision.
#pragma once

#include "data/features.hpp"

namespace sweepmap {

// Of each row, counting from 0: its value of a feature, or of `text_a`, which `data` must then have. A row with no
// value is a cluster of its own. Nothing if the set lacks the feature.
std::optional<Rows> clusters_of(const Dataset& data, Features& features, const std::string& feature);

}  // namespace sweepmap
