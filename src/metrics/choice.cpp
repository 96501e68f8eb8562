#include "metrics/choice.hpp"

namespace sweepmap {

std::optional<std::size_t> best_checkpoint(const std::vector<Standing>& standings, const Metric& metric) {
  const double sign = metric.better == Metric::Better::higher ? 1 : -1;
  // The order in which rows or seeds were added up must not break a tie.
  const auto beats = [](double one, double other) { return one - other > 1e-10 * std::abs(other); };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < standings.size(); ++i) {
    const auto& [value, accuracy] = standings[i];
    if (!std::isfinite(value)) continue;
    const Standing& leader = standings[best.value_or(i)];
    if (!best || beats(sign * value, sign * leader.value) ||
        (!beats(sign * leader.value, sign * value) && beats(accuracy, leader.accuracy)))
      best = i;
  }
  return best;
}

}  // namespace sweepmap
