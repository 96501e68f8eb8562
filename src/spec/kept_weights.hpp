// The weights that jobs ask a run to keep. They are no part of its id, so a run that jobs share keeps those of all.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "metrics/metrics.hpp"

namespace sweepmap {

// A dev key says what chooses an epoch: a set's hash for its accuracy, and for that of its worst group also the key of
// the groups' RowValues.
inline std::string dev_key(const std::string& data, const std::string& groups) { return data + "/" + groups; }
inline std::string data_of_dev(const std::string& key) { return key.substr(0, key.find('/')); }
inline std::string groups_of_dev(const std::string& key) {
  return key.find('/') == std::string::npos ? "" : key.substr(key.find('/') + 1);
}
inline const Metric& metric_of_dev(const std::string& key) {
  return metric_named(groups_of_dev(key).empty() ? "accuracy" : "worst_group_accuracy");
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
