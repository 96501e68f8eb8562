#include "trainer/run.hpp"

#include "common/clock.hpp"
#include "common/signals.hpp"
#include "store/shard.hpp"
#include "trainer/engine_setup.hpp"
#include "trainer/epoch.hpp"
#include "trainer/kept_weights.hpp"
#include "trainer/provenance.hpp"
#include "trainer/start_weights.hpp"

namespace sweepmap {
namespace {

constexpr double progress_seconds = 0.5;

class Run {
 public:
  Run(const Order& order, RunState state, const Tell& tell)
      : order_(order),
        tell_(tell),
        folder_(order.folder()),
        state_(std::move(state)),
        data_(order),
        engine_(set_up_engine(order, tell)) {}

  Outcome train() {
    begin();
    while (true) {
      Epoch epoch(order_, data_, engine_, position_);
      if (!work_through(epoch)) return {Outcome::Kind::stopped};
      store(epoch);
      if (state_.status == RunStatus::done) return {Outcome::Kind::done};
      position_ = start_of_epoch(position_.epoch + 1, order_.spec, data_);
    }
  }

 private:
  void commit() {
    write_run_state(folder_, state_);
    tell_(state_);
  }

  // Takes the latest checkpoint that is whole and whose earlier epochs are all stored.
  bool resume() {
    const bool same_engine = state_.provenance.value("engine_revision", engine_revision) == engine_revision;
    for (const fs::path& checkpoint : list_checkpoints(folder_.checkpoints())) {
      std::optional<Position> position = read_position(checkpoint);
      if (position && same_engine && !state_.provenance.empty() &&
          position->epoch - order_.spec.first_epoch() <= std::ssize(state_.epochs)) {
        restore_engine(checkpoint, engine_);
        position_ = std::move(*position);
        tell_(Note{std::format("goes on in epoch {}, from {}", position_.epoch, checkpoint.filename().string())});
        return true;
      }
      tell_(Note{std::format("checkpoint {} {}; going back to the one before it, or to the start",
                             checkpoint.filename().string(),
                             !position     ? "is damaged"
                             : same_engine ? "follows a file that is damaged"
                                           : "is of another engine revision")});
      fs::remove(checkpoint);
    }
    return false;
  }

  void begin() {
    if (!resume()) {
      state_ = {};
      position_ = start_of_epoch(order_.spec.first_epoch(), order_.spec, data_);
      set_start_weights(engine_, order_);
      for (const fs::path& old : {folder_.best_weights(), folder_.last_weights()}) fs::remove_all(old);
    }
    // Epochs past the checkpoint are trained again: on other hardware they would not be the same.
    state_.epochs.resize(position_.epoch - order_.spec.first_epoch());
    state_.status = RunStatus::pending;
    state_.error.clear();
    state_.provenance = provenance_of(order_, engine_, state_.provenance);
    if (state_.row_lists.empty() && !data_.row_lists.empty()) {
      state_.rows = write_row_lists(folder_.rows(), data_.row_lists);
      for (const auto& [place, rows] : data_.row_lists) state_.row_lists.push_back(place);
    }
    commit();
    since_checkpoint_.restart();
  }

  // False if it was stopped first.
  bool work_through(Epoch& epoch) {
    tell_(Progress{position_.epoch, epoch.run_done(), state_.examples_per_second});
    while (!epoch.finished()) {
      if (since_checkpoint_.seconds() >= order_.checkpoint_seconds) save(epoch);
      if (stop_signal() != 0) {
        save(epoch);
        return false;
      }
      const Stopwatch task;
      const std::size_t rows = epoch.do_task();
      has_unsaved_work_ = true;
      position_.seconds += task.seconds();
      if (rows > 0) {
        state_.examples_per_second =
            (trained_rows_ += static_cast<double>(rows)) / (training_seconds_ += task.seconds());
      }
      if (since_progress_.every(progress_seconds)) {
        tell_(Progress{position_.epoch, epoch.run_done(), state_.examples_per_second});
      }
    }
    return true;
  }

  void save(Epoch& epoch) {
    if (!has_unsaved_work_) return;
    epoch.settle();
    save_checkpoint(folder_.checkpoints(), position_, engine_);
    state_.saved = epoch.run_done();
    commit();
    has_unsaved_work_ = false;
    since_checkpoint_.restart();
  }

  void store(const Epoch& epoch) {
    const RunSpec& spec = order_.spec;
    std::map<std::string, Logits> logits;
    for (std::size_t i = 0; i < spec.record.size(); ++i) {
      const RecordedSet& set = spec.record[i];
      if (set.data == order_.dev) state_.dev_accuracy = data_.dev_accuracy(position_.logits[i]);
      logits[set.data] = {std::move(position_.logits[i]), spec.heads[set.head], set.head, set.during};
    }
    state_.epochs.push_back(epoch.record());
    state_.epochs.back().shard = write_shard(folder_.shard(position_.epoch), logits);
    if (!order_.dev.empty()) state_.epochs.back().dev_accuracy = state_.dev_accuracy;
    keep_weights(order_, engine_, state_.epochs);
    if (position_.epoch == spec.epochs) {
      state_.status = RunStatus::done;
      state_.saved = 1;
    }
    commit();
  }

  const Order& order_;
  const Tell& tell_;
  RunFolder folder_;
  RunState state_;
  RunData data_;
  Engine engine_;
  Position position_;
  bool has_unsaved_work_ = false;
  double trained_rows_ = 0;
  double training_seconds_ = 0;
  Stopwatch since_checkpoint_, since_progress_;
};

Outcome train_unless_done(const Order& order, const Tell& tell) {
  const RunFolder folder = order.folder();
  RunState state = read_run_state(folder);
  for (const fs::path& file : drop_damaged(folder, state, Check::quick)) {
    tell(Note{file.filename().string() + " is damaged, and will be made again"});
  }
  // The trainer before may have died between its last file and its last word.
  if (state.status == RunStatus::done && shortcoming(folder, state, order.options).empty()) {
    tell(state);
    return {Outcome::Kind::done};
  }
  try {
    return Run(order, std::move(state), tell).train();
  } catch (const Diverged& error) {
    return {Outcome::Kind::diverged, error.what()};
  }
}

}  // namespace

Outcome carry_out(const Order& order, const Tell& tell) {
  const RunFolder folder = order.folder();
  remove_pending_files(folder.path);
  remove_pending_files(folder.checkpoints());
  Outcome outcome = train_unless_done(order, tell);
  if (outcome.kind != Outcome::Kind::stopped) fs::remove_all(folder.checkpoints());
  return outcome;
}

}  // namespace sweepmap
