#include "trainer/dev_rows.hpp"

#include <algorithm>
#include <span>

#include "store/shard.hpp"

namespace sweepmap {

DevRows::DevRows(const Dataset& dataset, const Rows& held_out, std::vector<int> label_of_class)
    : data_(dataset.sha256),
      labels_(dataset.label),
      rows_(held_out.empty() ? dataset.labelled_rows() : held_out),
      label_of_class_(std::move(label_of_class)) {}

double DevRows::accuracy(const std::vector<float>& logits) const {
  const auto right = std::ranges::count_if(rows_, [&](std::int32_t row) {
    const auto own = std::span(logits).subspan(row * label_of_class_.size(), label_of_class_.size());
    return label_of_class_[std::ranges::max_element(own) - own.begin()] == labels_[row];
  });
  return static_cast<double>(right) / static_cast<double>(rows_.size());
}

void DevRows::score_stored(const RunFolder& folder, std::vector<EpochRecord>& epochs) const {
  for (EpochRecord& record : epochs) {
    const auto score = [&](Scored& scored, Moment moment) {
      if (!scored.accuracy.contains(data_))
        scored.accuracy[data_] = accuracy(read_shard(folder.shard(record.epoch), place_in_shard(moment, data_)));
    };
    score(record, record.epoch);
    if (!has(record.sets_within, data_)) continue;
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
