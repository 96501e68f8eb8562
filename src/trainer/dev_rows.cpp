#include "trainer/dev_rows.hpp"

#include "store/shard.hpp"

namespace sweepmap {

DevRows::DevRows(std::string key, const Dataset& dataset, const Rows& held_out, std::vector<int> label_of_class,
                 const std::vector<std::int32_t>& groups)
    : key_(std::move(key)),
      labels_(dataset.label),
      label_count_(dataset.labels.names.size()),
      groups_(groups.empty() ? Membership() : Membership::of(groups, dataset.size())),
      rows_(held_out.empty() ? dataset.labelled_rows() : held_out),
      label_of_class_(std::move(label_of_class)) {}

double DevRows::score(const std::vector<float>& logits) const {
  Predictions predictions{logits, label_of_class_, labels_};
  predictions.apply_softmax();
  return metric_of_dev(key_).of(predictions, {.labels = label_count_, .groups = &groups_}, rows_);
}

void DevRows::score_stored(const RunFolder& folder, std::vector<EpochRecord>& epochs) const {
  const std::string data = data_of_dev(key_);
  for (EpochRecord& record : epochs) {
    const auto add_score = [&](Scored& scored, Moment moment) {
      if (!scored.accuracy.contains(key_))
        scored.accuracy[key_] = score(read_shard(folder.shard(record.epoch), place_in_shard(moment, data)));
    };
    add_score(record, record.epoch);
    if (!has(record.sets_within, data)) continue;
    for (StepRecord& inner : record.within) add_score(inner, {record.epoch, inner.step});
  }
}

std::optional<std::size_t> best_scored(const std::vector<std::pair<Moment, const Scored*>>& moments,
                                       const std::string& dev) {
  std::vector<double> values;
  values.reserve(moments.size());
  for (const auto& [moment, scored] : moments)
    values.push_back(scored->accuracy.contains(dev) ? scored->accuracy.at(dev) : NAN);
  return best_checkpoint(values, metric_of_dev(dev));
}

std::optional<Moment> best_moment(const std::vector<std::pair<Moment, const Scored*>>& moments,
                                  const std::string& dev) {
  if (moments.empty()) return std::nullopt;
  if (dev.empty()) return moments.back().first;
  const std::optional<std::size_t> best = best_scored(moments, dev);
  return best ? std::optional(moments[*best].first) : std::nullopt;
}

}  // namespace sweepmap
