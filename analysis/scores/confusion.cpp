#include "analysis/scores/confusion.hpp"

#include <algorithm>

namespace sweepmap::analysis {

double count_above_zero(const std::vector<double>& counts) {
  return static_cast<double>(std::ranges::count_if(counts, [](double count) { return count > 0; }));
}

SliceScore score(const Confusion& sum, const LabelSet& labels) {
  SliceScore score{.rows = sum.rows, .unrecorded = sum.unrecorded};
  if (sum.rows == 0) return score;
  double right = 0;
  double f1_sum = 0;
  int f1_count = 0;
  const auto f1 = [&](std::size_t label) { return 2 * sum.right[label] / (sum.gold[label] + sum.predicted[label]); };
  for (std::size_t label = 0; label < sum.gold.size(); ++label) {
    right += sum.right[label];
    if (sum.gold[label] + sum.predicted[label] == 0) continue;
    f1_sum += f1(label);
    ++f1_count;
  }
  score.accuracy = right / sum.rows;
  score.loss = sum.loss / sum.rows;
  if (count_above_zero(sum.gold) < 2) return score;
  score.macro_f1 = f1_sum / f1_count;
  const bool is_binary = labels.names.size() == 2 && labels.positive_index() >= 0;
  score.f1 = is_binary ? f1(labels.positive_index()) : score.macro_f1;
  return score;
}

}  // namespace sweepmap::analysis
