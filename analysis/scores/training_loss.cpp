#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/scores/summary_steps.hpp"

namespace sweepmap::analysis {

std::int64_t steps_in_a_point(const std::vector<const Cell*>& cells) {
  constexpr std::int64_t most_points = 500;
  std::int64_t steps = 0;
  for (const Cell* cell : cells) {
    for (const auto& [moment, taken] : cell->run->steps) steps = std::max(steps, taken);
  }
  for (std::int64_t power = 1;; power *= 10) {
    for (const std::int64_t stretch : {power, 2 * power, 5 * power}) {
      if (steps / most_points < stretch + (steps % most_points == 0 ? 1 : 0)) return stretch;
    }
  }
}

std::map<std::int64_t, double> loss_by_step(const Run& run, std::int64_t stretch) {
  std::vector<double> losses;
  for (const int epoch : run.epochs) {
    const std::vector<float> curve = run.file->reader.loss_curve(run.stored_id, epoch);
    if (!run.steps.contains(epoch) || run.steps.at(epoch) < std::ssize(losses) + std::ssize(curve)) return {};
    losses.resize(run.steps.at(epoch) - std::ssize(curve), NAN);
    losses.insert(losses.end(), curve.begin(), curve.end());
  }
  std::map<std::int64_t, double> means;
  for (std::int64_t first = 0; first < std::ssize(losses); first += stretch) {
    const std::int64_t end = std::min(first + stretch, std::ssize(losses));
    const double mean = std::reduce(losses.begin() + first, losses.begin() + end) / static_cast<double>(end - first);
    if (!std::isnan(mean) && (end - first == stretch || run.is_done())) means[end] = mean;
  }
  return means;
}

}  // namespace sweepmap::analysis
