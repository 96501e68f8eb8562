#include "analysis/scores/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <numeric>

namespace sweepmap::analysis {

Statistics statistics_of(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  Statistics result{.count = values.size(), .least = std::ranges::min(values), .most = std::ranges::max(values)};
  // Equal values must have no spread at all, which their rounded sum would give them.
  result.mean = result.least == result.most ? result.least : std::reduce(values.begin(), values.end()) / count;
  if (values.size() < 2 || !std::isfinite(result.mean)) return result;

  double squares = 0;
  for (const double value : values) squares += (value - result.mean) * (value - result.mean);
  result.population_deviation = std::sqrt(squares / count);
  result.sample_deviation = std::sqrt(squares / (count - 1));
  result.error = result.sample_deviation / std::sqrt(count);
  set_interval(result, result.error, count - 1);
  return result;
}

void set_interval(Statistics& statistics, double error, double degrees_of_freedom) {
  const boost::math::students_t student(degrees_of_freedom);
  const double margin = boost::math::quantile(student, 0.975) * error;
  statistics.low = statistics.mean - margin;
  statistics.high = statistics.mean + margin;
  if (error > 0) {
    statistics.p = 2 * boost::math::cdf(student, -std::abs(statistics.mean) / error);
  } else if (statistics.mean != 0) {
    statistics.p = 0;
  }
}

std::vector<double> holm(const std::vector<double>& p_values) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < p_values.size(); ++i) {
    if (!std::isnan(p_values[i])) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  std::vector<double> corrected = p_values;
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, p_values[order[rank]] * static_cast<double>(order.size() - rank));
    corrected[order[rank]] = std::min(highest, 1.0);
  }
  return corrected;
}

double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], position - std::floor(position));
}

}  // namespace sweepmap::analysis
