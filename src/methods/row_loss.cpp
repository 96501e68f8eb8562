#include "methods/row_loss.hpp"

#include <cmath>

namespace sweepmap {
namespace {

// The softmax of `power` times those numbers.
std::vector<double> raised(std::span<const double> log_probabilities, double power) {
  std::vector<double> values(log_probabilities.begin(), log_probabilities.end());
  for (double& value : values) value *= power;
  const double total = log_sum_exp(values);
  for (double& value : values) value = std::exp(value - total);
  return values;
}

std::vector<double> targets_of(const RowLoss& loss, std::int32_t row, std::span<const int> label, double theta) {
  std::vector<double> targets(loss.classes);
  for (const int index : label) targets[index] = 1;
  if (loss.teacher)
    targets = raised(loss.teacher->of(row), loss.bias ? 1 - raised(loss.bias->of(row), theta)[label.front()] : 1);
  const double smoothing = loss.objective.label_smoothing;
  for (double& target : targets) target = (1 - smoothing) * target + smoothing / loss.classes;
  return targets;
}

// With a mean of 1, but for the focal loss's factor, which is not normalised.
std::vector<float> weights_of(const RowLoss& loss, std::span<const std::int32_t> rows,
                              const std::vector<std::span<const int>>& labels, double theta) {
  const LossKind kind = loss.objective.loss;
  const bool weighs_by_bias = kind == LossKind::reweight || kind == LossKind::debiased_focal;
  if (loss.weights.empty() && !weighs_by_bias) return {};
  std::vector<double> weights;
  double total = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double own = loss.weights.empty() ? 1 : loss.weights[rows[i]];
    const double doubt = loss.bias && weighs_by_bias ? loss.bias->of_others(rows[i], labels[i].front()) : 1;
    weights.push_back(own * std::pow(doubt, theta * loss.objective.strength_in_use()));
    total += kind == LossKind::reweight ? weights.back() : own;
  }
  std::vector<float> scaled(rows.size());
  for (std::size_t i = 0; i < rows.size() && total > 0; ++i)
    scaled[i] = static_cast<float>(weights[i] / total * static_cast<double>(rows.size()));
  return scaled;
}

}  // namespace

RowInputs RowLoss::inputs(std::span<const std::int32_t> rows, const std::vector<std::span<const int>>& labels,
                          double progress) const {
  const double theta = std::lerp(1.0, objective.anneal, progress);
  RowInputs inputs{.weights = weights_of(*this, rows, labels, theta)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const double target : targets_of(*this, rows[i], labels[i], theta))
      inputs.targets.push_back(static_cast<float>(target));
    if (groups) inputs.groups.push_back(groups->of(rows[i]));
    if (!bias || objective.loss != LossKind::product_of_experts) continue;
    for (const double value : bias->of(rows[i]))
      inputs.offsets.push_back(static_cast<float>(theta * objective.strength_in_use() * value));
  }
  return inputs;
}

}  // namespace sweepmap
