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

}  // namespace

Position start_of_epoch(int epoch, const RunSpec& spec, const RunData& data) {
  Position position{.epoch = epoch};
  if (epoch > 0) position.loss_sums = position.loss_rows = std::vector<double>(spec.heads.size());
  for (const RecordedSet& set : spec.record) {
    position.logits.emplace_back(data.rows(set.data) * spec.heads[set.head].size(),
                                 std::numeric_limits<float>::quiet_NaN());
  }
  return position;
}

Epoch::Epoch(const Order& order, const RunData& data, Engine& engine, Position& position)
    : order_(order), data_(data), engine_(engine), position_(position) {
  const RunSpec& spec = order.spec;
  if (position.epoch > 0) steps_ = steps_of_epoch(spec, data.trained, position.epoch);
  const auto add_task = [&](std::size_t work) {
    work_before_.push_back(work_before_.back() + static_cast<double>(work));
  };
  for (const Step& step : steps_) {
    std::size_t tokens = 0;
    for (const Batch& batch : step) tokens += data.tokens(spec.train[batch.set].data, batch.rows);
    add_task(3 * tokens);  // The backward pass is twice the forward.
  }
  for (const ScoringBatch& batch : data.scoring) add_task(data.tokens(spec.record[batch.set].data, batch.rows));
}

std::size_t Epoch::do_task() {
  const auto of_last_task = std::exchange(unsettled_, {});
  std::size_t trained = 0;
  if (position_.task < steps_.size()) {
    trained = train(steps_[position_.task]);
  } else {
    score(data_.scoring[position_.task - steps_.size()]);
  }
  ++position_.task;
  for (const auto& take_in : of_last_task) take_in();
  if (finished()) settle();
  return trained;
}

void Epoch::settle() {
  for (const auto& take_in : std::exchange(unsettled_, {})) take_in();
}

std::size_t Epoch::train(const Step& step) {
  const RunSpec& spec = order_.spec;
  TrainingBatch part{.step = steps_before() + static_cast<std::int64_t>(position_.task)};
  for (const auto& [set, rows] : step) {
    part.head = spec.train[set].head;
    part.loss_scale = static_cast<float>(spec.train[set].weight / static_cast<double>(rows.size()));
    const std::size_t most = order_.options.micro_batch > 0 ? order_.options.micro_batch : rows.size();
    for (std::size_t first = 0; first < rows.size(); first += most) {
      learn(set, std::span(rows).subspan(first, std::min(most, rows.size() - first)), part);
    }
  }
  unsettled_.emplace_back([this, norm = engine_.step(learning_rate_at(spec, part.step))] {
    if (!std::isfinite(norm.get())) diverge("the gradient", position_.epoch);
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
    position_.loss_sums[head] += cross_entropy(std::span(logits).subspan(i * classes, classes), labels[i]);
    position_.loss_rows[head] += 1;
  }
}

void Epoch::score(const ScoringBatch& batch) {
  const RecordedSet& set = order_.spec.record[batch.set];
  unsettled_.emplace_back([this, &batch, future = engine_.predict(data_.pack(set.data, batch.rows), set.head)] {
    const std::vector<float> logits = future.get();
    if (!are_finite(logits)) diverge("a logit", position_.epoch);
    keep(batch.set, batch.rows, logits);
  });
}

void Epoch::keep(std::size_t set, std::span<const std::int32_t> rows, const std::vector<float>& logits) {
  const std::size_t classes = logits.size() / rows.size();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::copy_n(&logits[i * classes], classes, &position_.logits[set][rows[i] * classes]);
  }
}

double Epoch::run_done() const {
  const double of_epoch = work_before_[position_.task] / work_before_.back();
  return (std::max(position_.epoch - 1, 0) + of_epoch) / std::max(order_.spec.epochs, 1);
}

EpochRecord Epoch::record() const {
  EpochRecord record{
      .epoch = position_.epoch, .steps = steps_before() + std::ssize(steps_), .seconds = position_.seconds};
  if (record.steps > 0) record.lr = learning_rate_at(order_.spec, record.steps - 1);
  for (std::size_t head = 0; head < position_.loss_sums.size(); ++head) {
    record.train_loss.push_back(position_.loss_sums[head] / position_.loss_rows[head]);
  }
  return record;
}

}  // namespace sweepmap
