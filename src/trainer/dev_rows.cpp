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
    if (!record.accuracy.contains(data_))
      record.accuracy[data_] = accuracy(read_shard(folder.shard(record.epoch), data_));
  }
}

int best_epoch(const std::vector<EpochRecord>& epochs, const std::string& dev, int end) {
  const EpochRecord* best = nullptr;
  for (const EpochRecord& record : epochs) {
    if (record.epoch >= end) break;
    if (!dev.empty() && !record.accuracy.contains(dev)) return 0;
    if (best == nullptr || dev.empty() || record.accuracy.at(dev) > best->accuracy.at(dev)) best = &record;
  }
  return best == nullptr ? 0 : best->epoch;
}

}  // namespace sweepmap
