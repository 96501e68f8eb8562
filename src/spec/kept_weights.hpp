// The weights that jobs ask a run to keep. They are no part of its id, so a run that jobs share keeps those of all.
#pragma once

#include <format>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "common/strings.hpp"
#include "metrics/metrics.hpp"

namespace sweepmap {

// A dev key says what chooses an epoch: DATA/VALUES/METRIC/POSITIVE, without the parts that go without saying. DATA is
// a set's hash, and VALUES the key of the RowValues of its groups or clusters.
inline std::string dev_key(const std::string& data, const std::string& values, const Metric& metric, int positive) {
  if (metric.name == "accuracy") return data;
  if (metric.has(Metric::needs_groups)) return data + "/" + values;
  return std::format("{}/{}/{}/{}", data, values, metric.name, metric.has(Metric::of_one_class) ? positive : -1);
}
inline std::string part_of_dev(const std::string& key, std::size_t place) {
  const auto parts = split(key, '/');
  return place < parts.size() ? std::string(parts[place]) : "";
}
inline std::string data_of_dev(const std::string& key) { return part_of_dev(key, 0); }
inline std::string values_of_dev(const std::string& key) { return part_of_dev(key, 1); }
inline const Metric& metric_of_dev(const std::string& key) {
  const std::string name = part_of_dev(key, 2);
  return metric_named(!name.empty() ? name : values_of_dev(key).empty() ? "accuracy" : "worst_group_accuracy");
}
inline int positive_of_dev(const std::string& key) {
  return static_cast<int>(parse_number(part_of_dev(key, 3)).value_or(-1));
}

struct KeptWeights {
  bool last = false;
  Words best_on;         // Dev keys. With "" for none, the best epoch is the last.
  std::set<int> epochs;  // That other runs start from.
  // For every set that chooses an epoch, by its dev key, the label that each class of its head means.
  std::map<std::string, std::vector<int>> dev_sets;

  void add(const KeptWeights& other) {
    last = last || other.last;
    for (const std::string& dev : other.best_on) add_once(best_on, dev);
    epochs.insert(other.epochs.begin(), other.epochs.end());
    dev_sets.insert(other.dev_sets.begin(), other.dev_sets.end());
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(KeptWeights, last, best_on, epochs, dev_sets)

}  // namespace sweepmap
