// The metrics that a report may ask for. docs/reports.md defines them.
#pragma once

#include <string>
#include <vector>

#include "common/words.hpp"

namespace sweepmap::analysis {

struct Metric {
  // What it is worked out from. Those of counts are in metrics.csv; the others cost more, and wait to be asked for.
  enum class Basis { counts, rows, training };
  enum class Better { higher, lower, neither };

  std::string name, heading;
  Basis basis;
  Better better;
  bool is_share = false;  // Then tables show it in percent.
  bool needs_dev = false;

  [[nodiscard]] bool prefers(double value, double other) const {
    return better == Better::higher ? value > other : value < other;
  }
};

const std::vector<Metric>& all_metrics();
const Metric& metric_named(const std::string& name);
inline bool is_share(const std::string& metric) { return metric_named(metric).is_share; }

}  // namespace sweepmap::analysis
