#include "metrics/confidence.hpp"

#include <boost/math/tools/minima.hpp>

#include <algorithm>
#include <cmath>

namespace sweepmap {

Confidence ConfidenceReader::of(std::size_t row, double temperature) {
  const std::span<const float> logits = predictions_.logits_of(row);
  const std::vector<int>& meanings = predictions_.label_of_class;
  const auto best = static_cast<std::size_t>(std::ranges::max_element(logits) - logits.begin());
  const auto gold = static_cast<std::size_t>(predictions_.gold[row]);
  // A class that is no label of the set is an outcome of its own, after the labels.
  const std::size_t labels = std::max<std::size_t>(std::ranges::max(meanings) + 1, gold + 1);
  const auto outcome = [&](std::size_t index) {
    return meanings[index] == no_label ? labels + index : meanings[index];
  };
  sums_.assign(labels + meanings.size(), 0);
  double total = 0;
  double best_of_gold = -HUGE_VAL;
  for (std::size_t index = 0; index < logits.size(); ++index) {
    const double shifted = (static_cast<double>(logits[index]) - logits[best]) / temperature;
    const double weight = std::exp(shifted);
    sums_[outcome(index)] += weight;
    total += weight;
    if (outcome(index) == gold) best_of_gold = std::max(best_of_gold, shifted);
  }
  Confidence confidence{.of_prediction = sums_[outcome(best)] / total,
                        .top = 1 / total,
                        .energy = logits[best] / temperature + std::log(total),
                        .loss = std::log(total) - (sums_[gold] > 1e-280 ? std::log(sums_[gold]) : best_of_gold),
                        .is_right_by_sums = std::ranges::max_element(sums_) == sums_.begin() + predictions_.gold[row]};
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const double miss = sums_[i] / total - (i == gold ? 1 : 0);
    confidence.brier += miss * miss;
  }
  return confidence;
}

double ConfidenceReader::best_temperature(const Rows& rows) {
  const auto loss = [&](double log_temperature) {
    const double temperature = std::exp(log_temperature);
    double sum = 0;
    for (const std::int32_t row : rows) sum += of(row, temperature).loss;
    return sum;
  };
  constexpr int bits = 24;
  return std::exp(boost::math::tools::brent_find_minima(loss, std::log(0.01), std::log(100.0), bits).first);
}

}  // namespace sweepmap
