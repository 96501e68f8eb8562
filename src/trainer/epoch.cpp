#include "trainer/epoch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace sweepmap {
namespace {

double cross_entropy(std::span<const float> logits, int label) {
  const double highest = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - highest);
  return std::log(sum) + highest - logits[label];
}

bool are_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

[[noreturn]] void diverge(std::string_view what, int epoch) {
  throw Diverged(std::format("{} became NaN or infinite in epoch {}. Lower optimizer.lr.", what, epoch));
}

std::vector<float> unrecorded(const RunSpec& spec, const RecordedSet& set, const RunData& data) {
  std::vector<float> logits(data.rows(set.data) * spec.heads[set.head].size(), std::numeric_limits<float>::quiet_NaN());
  return logits;
}

}  // namespace

Position start_of_epoch(int epoch, const RunSpec& spec, const RunData& data) {
  Position position{{.epoch = epoch}};
  if (epoch > 0) position.loss_sums = position.loss_rows = std::vector<double>(spec.heads.size());
  for (const RecordedSet& set : spec.record) position.logits.push_back(unrecorded(spec, set, data));
  return position;
}

Epoch::Epoch(const Order& order, const RunData& data, Engine& engine, Position& position)
    : order_(order), data_(data), engine_(engine), position_(position) {
  const RunSpec& spec = order.spec;
  if (position.epoch > 0) steps_ = steps_of_epoch(spec, data.trained, position.epoch);
  const auto add_task = [&](Task task, std::size_t work) {
    tasks_.push_back(task);
    work_before_.push_back(work_before_.back() + static_cast<double>(work));
  };
  const auto add_scoring = [&](std::size_t steps, const std::vector<ScoringBatch>& batches) {
    for (const ScoringBatch& batch : batches)
      add_task({steps, &batch}, data.tokens(spec.record[batch.set].data, batch.rows));
  };
  const std::vector<std::int64_t> scored = scored_steps(spec, position.epoch);
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    if (std::ranges::binary_search(scored, steps_before() + static_cast<std::int64_t>(index)))
      add_scoring(index, data.scoring_within);
    std::size_t tokens = 0;
    for (const Batch& batch : steps_[index]) tokens += data.tokens(spec.train[batch.set].data, batch.rows);
    add_task({index}, 3 * tokens);  // The backward pass is twice the forward.
  }
  add_scoring(steps_.size(), data.scoring);
}

std::size_t Epoch::do_task() {
  const auto of_last_task = std::exchange(unsettled_, {});
  const Task& task = tasks_[position_.task];
  std::size_t trained = 0;
  if (task.batch == nullptr) {
    trained = train(task.steps);
  } else {
    score(task);
  }
  ++position_.task;
  for (const auto& take_in : of_last_task) take_in();
  const bool ends_scoring_within =
      task.steps < steps_.size() && task.batch != nullptr && task.batch == &data_.scoring_within.back();
  if (finished() || ends_scoring_within) settle();
  if (ends_scoring_within)
    position_.within.push_back(
        {.step = steps_before() + static_cast<std::int64_t>(task.steps), .tasks = position_.task});
  return trained;
}

void Epoch::settle() {
  for (const auto& take_in : std::exchange(unsettled_, {})) take_in();
}

std::size_t Epoch::train(std::size_t index) {
  const RunSpec& spec = order_.spec;
  TrainingBatch part{.step = steps_before() + static_cast<std::int64_t>(index)};
  for (const auto& [set, rows] : steps_[index]) {
    part.head = spec.train[set].head;
    part.loss_scale = static_cast<float>(spec.train[set].weight / static_cast<double>(rows.size()));
    const std::size_t most = order_.options.micro_batch > 0 ? order_.options.micro_batch : rows.size();
    for (std::size_t first = 0; first < rows.size(); first += most) {
      learn(set, std::span(rows).subspan(first, std::min(most, rows.size() - first)), part);
    }
  }
  unsettled_.emplace_back([this, norm = engine_.step(learning_rate_at(spec, part.step))] {
    if (!std::isfinite(norm.get())) diverge("the gradient", position_.epoch);
    position_.step_losses.push_back(static_cast<float>(std::exchange(step_loss_, 0) / std::exchange(step_rows_, 0)));
    position_.gradient_norms.push_back(static_cast<float>(norm.get()));
  });
  return part.first_row;
}

void Epoch::learn(std::size_t set, std::span<const std::int32_t> rows, TrainingBatch& batch) {
  const RunSpec& spec = order_.spec;
  batch.tokens = data_.pack(spec.train[set].data, rows);
  batch.labels = data_.classes(set, rows);
  unsettled_.emplace_back([this, &spec, set, rows, labels = batch.labels, future = engine_.accumulate(batch)] {
    const std::vector<float> logits = future.get();
    count_loss(spec.train[set].head, labels, logits);
    for (std::size_t i = 0; i < spec.record.size(); ++i) {
      if (spec.record[i].during && spec.record[i].data == spec.train[set].data) keep(i, rows, logits);
    }
  });
  batch.first_row += std::ssize(rows);
}

void Epoch::count_loss(int head, const std::vector<std::int32_t>& labels, const std::vector<float>& logits) {
  if (!are_finite(logits)) diverge("the loss", position_.epoch);
  const std::size_t classes = logits.size() / labels.size();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const double loss = cross_entropy(std::span(logits).subspan(i * classes, classes), labels[i]);
    step_loss_ += loss;
    step_rows_ += 1;
    position_.loss_sums[head] += loss;
    position_.loss_rows[head] += 1;
  }
}

void Epoch::score(const Task& task) {
  const RunSpec& spec = order_.spec;
  const ScoringBatch& batch = *task.batch;
  const RecordedSet& set = spec.record[batch.set];
  const std::size_t place =
      batch.set + (task.steps < steps_.size() ? (1 + position_.within.size()) * spec.record.size() : 0);
  if (place >= position_.logits.size()) {
    for (const RecordedSet& each : spec.record)
      position_.logits.push_back(is_scored_within_epochs(spec, each) ? unrecorded(spec, each, data_)
                                                                     : std::vector<float>());
  }
  unsettled_.emplace_back([this, &batch, place, future = engine_.predict(data_.pack(set.data, batch.rows), set.head)] {
    const std::vector<float> logits = future.get();
    if (!are_finite(logits)) diverge("a logit", position_.epoch);
    keep(place, batch.rows, logits);
  });
}

void Epoch::keep(std::size_t place, std::span<const std::int32_t> rows, const std::vector<float>& logits) {
  const std::size_t classes = logits.size() / rows.size();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::copy_n(&logits[i * classes], classes, &position_.logits[place][rows[i] * classes]);
  }
}

double Epoch::run_done() const {
  const double of_epoch = work_before_[position_.task] / work_before_.back();
  return (std::max(position_.epoch - 1, 0) + of_epoch) / std::max(order_.spec.epochs, 1);
}

std::optional<StepNews> Epoch::latest() const {
  if (position_.step_losses.empty()) return std::nullopt;
  const std::size_t steps = finished() ? steps_.size() : tasks_[position_.task].steps;
  return StepNews{position_.step_losses.back(),
                  learning_rate_at(order_.spec, steps_before() + static_cast<std::int64_t>(steps) - 1),
                  position_.gradient_norms.back()};
}

std::map<std::string, std::vector<float>> Epoch::curve() const {
  if (steps_.empty()) return {};
  std::map<std::string, std::vector<float>> curve{{"loss", position_.step_losses},
                                                  {"gradient_norm", position_.gradient_norms}};
  // A checkpoint of release 0.1.0 holds neither.
  for (auto& [name, values] : curve)
    values.insert(values.begin(), steps_.size() - values.size(), std::numeric_limits<float>::quiet_NaN());
  for (std::int64_t step = 0; step < std::ssize(steps_); ++step)
    curve["lr"].push_back(static_cast<float>(learning_rate_at(order_.spec, steps_before() + step)));
  return curve;
}

EpochRecord Epoch::record() const {
  EpochRecord record{.epoch = position_.epoch,
                     .steps = steps_before() + std::ssize(steps_),
                     .seconds = position_.seconds,
                     .within = position_.within,
                     .has_curve = !steps_.empty()};
  for (const RecordedSet& set : order_.spec.record) {
    if (is_scored_within_epochs(order_.spec, set)) record.sets_within.push_back(set.data);
  }
  if (record.steps > 0) record.lr = learning_rate_at(order_.spec, record.steps - 1);
  for (std::size_t head = 0; head < position_.loss_sums.size(); ++head) {
    record.train_loss.push_back(position_.loss_sums[head] / position_.loss_rows[head]);
  }
  return record;
}

}  // namespace sweepmap
