#include "analysis/request/metrics.hpp"

#include <algorithm>

namespace sweepmap::analysis {

const std::vector<Metric>& all_metrics() {
  using enum Metric::Basis;
  using enum Metric::Better;
  static const std::vector<Metric> metrics{
      {"accuracy", "Accuracy (%)", counts, higher, true},
      {"loss", "Loss", counts, lower},
      {"f1", "F1 (%)", counts, higher, true},
      {"macro_f1", "Macro F1 (%)", counts, higher, true},
      {"worst_group_accuracy", "Worst-group accuracy (%)", counts, higher, true},
      {"summed_accuracy", "Accuracy by summed probabilities (%)", rows, higher, true},
      {"ece", "Calibration error", rows, lower},
      {"brier", "Brier score", rows, lower},
      {"temperature", "Temperature", rows, neither, false, true},
      {"scaled_ece", "Calibration error after scaling", rows, lower, false, true},
      {"scaled_brier", "Brier score after scaling", rows, lower, false, true},
      {"scaled_loss", "Loss after scaling", rows, lower, false, true},
      {"auroc", "AUROC against dev", rows, higher, false, true},
      {"energy_auroc", "Energy AUROC against dev", rows, higher, false, true},
      {"train_loss", "Training loss", training, lower}};
  return metrics;
}

const Metric& metric_named(const std::string& name) { return *std::ranges::find(all_metrics(), name, &Metric::name); }

}  // namespace sweepmap::analysis
