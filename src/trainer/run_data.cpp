#include "trainer/run_data.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "data/overlap_file.hpp"
#include "spec/schedule.hpp"
#include "store/dataset_file.hpp"

namespace sweepmap {
namespace {

Rows all_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

// `target` and `labels` are those of the first training set, the only one that is ever recorded in part.
Rows rows_to_score(const RecordedSet& set, Rows rows, const Selection& target,
                   const std::vector<std::int32_t>& labels) {
  if (set.rows == RecordedRows::held_out) return target.held_out;
  std::erase_if(rows, [&](std::int32_t row) {
    const auto among = [&](const Rows& others) { return std::ranges::binary_search(others, row); };
    if (among(target.trained)) return set.during;
    return set.rows == RecordedRows::sampled && labels[row] != unlabelled && !among(target.removed) &&
           !among(target.held_out);
  });
  return rows;
}

}  // namespace

RunData::RunData(const Order& order, const KeptWeights& keep) : order_(order) {
  const OutputFolder out{order.out};
  for (const auto& [data, keys] : order.datasets) tokens_.emplace(data, out.tokens(keys.tokens));
  const auto load = [&](const std::string& data) {
    Dataset dataset = load_labels(out.dataset(order.datasets.at(data).dataset));
    labels_[data] = dataset.label;
    return dataset;
  };

  Selection target;
  for (const TrainingSet& set : order.spec.train) {
    const Dataset dataset = load(set.data);
    const fs::path overlaps = out.overlaps(order.datasets.at(set.data).dataset);
    RowSelector selector =
        uses_overlap(set.rule) ? RowSelector(dataset, read_overlap_file(overlaps)) : RowSelector(dataset);
    const Selection selection = selector.select(set.rule);
    if (selection.trained.size() != set.rows) throw std::logic_error("the rows to train on are not those planned");
    if (trained.empty()) target = selection;
    trained.push_back(selection.trained);
    if (set.rows != dataset.size()) row_lists["trained/" + set.data] = selection.trained;
    if (!selection.removed.empty()) row_lists["removed/" + set.data] = selection.removed;
    if (!selection.held_out.empty()) row_lists["held_out/" + set.data] = selection.held_out;
  }

  for (std::size_t i = 0; i < order.spec.record.size(); ++i) {
    const RecordedSet& set = order.spec.record[i];
    const bool whole = set.rows == RecordedRows::all && !set.during;
    const Rows every = all_rows(rows(set.data));
    add_scoring(i, whole ? every : rows_to_score(set, every, target, labels_.at(set.data)), scoring);
    if (!is_scored_within_epochs(order.spec, set)) continue;
    add_scoring(i, set.data == order.spec.train.front().data ? target.held_out : every, scoring_within);
  }

  for (const auto& [data, label_of_class] : keep.dev_sets) {
    const auto held_out = row_lists.find("held_out/" + data);
    dev_sets.try_emplace(data, load(data), held_out == row_lists.end() ? Rows() : held_out->second, label_of_class);
  }
}

// Rows of like length go together. That changes no result, as no row sees another.
void RunData::add_scoring(std::size_t set, Rows rows, std::vector<ScoringBatch>& batches) const {
  const TokenFile& file = tokens_.at(order_.spec.record[set].data);
  std::ranges::stable_sort(rows, {}, [&](std::int32_t row) { return file.length(row); });
  std::size_t tokens = scoring_tokens;
  for (const std::int32_t row : rows) {
    if (tokens + file.length(row) > scoring_tokens) {
      batches.push_back({set, {}});
      tokens = 0;
    }
    batches.back().rows.push_back(row);
    tokens += file.length(row);
  }
}

std::size_t RunData::tokens(const std::string& data, std::span<const std::int32_t> rows) const {
  const TokenFile& file = tokens_.at(data);
  std::size_t count = 0;
  for (const std::int32_t row : rows) count += file.length(row);
  return count;
}

PackedTokens RunData::pack(const std::string& data, std::span<const std::int32_t> rows) const {
  const TokenFile& file = tokens_.at(data);
  PackedTokens packed;
  for (const std::int32_t row : rows) {
    std::ranges::copy(file.input_ids(row), std::back_inserter(packed.input_ids));
    std::ranges::copy(file.token_type_ids(row), std::back_inserter(packed.token_type_ids));
    packed.offsets.push_back(static_cast<std::int32_t>(packed.input_ids.size()));
  }
  return packed;
}

std::vector<std::int32_t> RunData::classes(std::size_t set, std::span<const std::int32_t> rows) const {
  const TrainingSet& source = order_.spec.train[set];
  const std::vector<std::int32_t>& labels = labels_.at(source.data);
  std::vector<std::int32_t> classes;
  classes.reserve(rows.size());
  for (const std::int32_t row : rows) classes.push_back(source.class_of_label.at(labels[row]));
  return classes;
}

}  // namespace sweepmap
