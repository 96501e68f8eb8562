#include "trainer/dev_rows.hpp"

#include <algorithm>
#include <span>

#include "store/shard.hpp"

namespace sweepmap {

DevRows::DevRows(std::string key, const Dataset& dataset, const Rows& held_out, std::vector<int> label_of_class,
                 std::vector<std::int32_t> groups)
    : key_(std::move(key)),
      labels_(dataset.label),
      groups_(groups.empty() ? Rows(dataset.size()) : std::move(groups)),
      rows_(held_out.empty() ? dataset.labelled_rows() : held_out),
      label_of_class_(std::move(label_of_class)) {}

double DevRows::accuracy(const std::vector<float>& logits) const {
  struct Count {
    double right = 0, rows = 0;
  };
  std::map<std::int32_t, Count> counts;
  const std::size_t width = groups_.size() / labels_.size();
  for (const std::int32_t row : rows_) {
    const auto own = std::span(logits).subspan(row * label_of_class_.size(), label_of_class_.size());
    const bool is_right = label_of_class_[std::ranges::max_element(own) - own.begin()] == labels_[row];
    for (const std::int32_t group : std::span(groups_).subspan(row * width, width)) {
      if (group < 0) continue;
      counts[group].right += is_right ? 1 : 0;
      counts[group].rows += 1;
    }
  }
  double worst = 1;
  for (const auto& [group, count] : counts) worst = std::min(worst, count.right / count.rows);
  return worst;
}

void DevRows::score_stored(const RunFolder& folder, std::vector<EpochRecord>& epochs) const {
  const std::string data = data_of_dev(key_);
  for (EpochRecord& record : epochs) {
    const auto score = [&](Scored& scored, Moment moment) {
      if (!scored.accuracy.contains(key_))
        scored.accuracy[key_] = accuracy(read_shard(folder.shard(record.epoch), place_in_shard(moment, data)));
    };
    score(record, record.epoch);
    if (!has(record.sets_within, data)) continue;
    for (StepRecord& inner : record.within) score(inner, {record.epoch, inner.step});
  }
}

std::optional<Moment> best_moment(const std::vector<std::pair<Moment, const Scored*>>& moments,
                                  const std::string& dev) {
  std::optional<Moment> best;
  double best_accuracy = -1;
  for (const auto& [moment, scored] : moments) {
    if (!dev.empty() && (!scored->accuracy.contains(dev) || scored->accuracy.at(dev) <= best_accuracy)) continue;
    if (!dev.empty()) best_accuracy = scored->accuracy.at(dev);
    best = moment;
  }
  return best;
}

}  // namespace sweepmap
