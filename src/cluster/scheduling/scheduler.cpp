#include "cluster/scheduling/scheduler.hpp"

#include <algorithm>
#include <compare>
#include <utility>

namespace sweepmap {
namespace {

// What speaks against a slot for a run's next attempt, the weightiest first. The least is the best slot.
struct RetryRanking {
  bool is_retired;
  bool is_unproven_for_last_attempt;
  std::size_t other_runs_failed;
  std::ptrdiff_t failures_of_this_run;
  bool run_failed_on_its_host;
  bool is_busy;

  auto operator<=>(const RetryRanking&) const = default;
};

}  // namespace

Scheduler::Scheduler(const std::vector<Task>& tasks, const std::vector<std::string>& hosts)
    : runs_(tasks.size()), failed_on_(tasks.size()) {
  for (const std::string& host : hosts) slots_.push_back({.host = host});
  std::vector<std::size_t> unmeasured(tasks.size());  // How many of those that wait for a run have no chain yet.
  for (std::size_t run = 0; run < tasks.size(); ++run) {
    runs_[run].awaited = tasks[run].after.size();
    runs_[run].is_held = tasks[run].is_held;
    for (const std::size_t earlier : tasks[run].after) runs_[earlier].followers.push_back(run);
    for (const auto* list : {&tasks[run].after, &tasks[run].chosen_by}) {
      for (const std::size_t earlier : *list) ++unmeasured[earlier];
    }
  }
  std::vector<std::size_t> next;
  for (std::size_t run = 0; run < tasks.size(); ++run) {
    if (unmeasured[run] == 0) next.push_back(run);
  }
  while (!next.empty()) {
    const std::size_t run = next.back();
    next.pop_back();
    runs_[run].chain += tasks[run].cost;
    for (const auto* list : {&tasks[run].after, &tasks[run].chosen_by}) {
      for (const std::size_t earlier : *list) {
        runs_[earlier].chain = std::max(runs_[earlier].chain, runs_[run].chain);
        if (--unmeasured[earlier] == 0) next.push_back(earlier);
      }
    }
  }
  for (std::size_t run = 0; run < tasks.size(); ++run) make_ready_if_free(run);
}

void Scheduler::make_ready_if_free(std::size_t run) {
  if (runs_[run].awaited == 0 && !runs_[run].is_held) ready_.emplace(-runs_[run].chain, run);
}

void Scheduler::admit(std::size_t run) {
  if (std::exchange(runs_[run].is_held, false)) make_ready_if_free(run);
}

// Nothing if the best slot is busy: it is worth waiting for.
std::optional<std::size_t> Scheduler::slot_for_retry(std::size_t run) const {
  const std::vector<std::size_t>& failed_on = failed_on_[run];
  const bool is_last_attempt = failed_on.size() + 1 == most_attempts;
  const auto ranking = [&](std::size_t index) {
    const SlotState& slot = slots_[index];
    const auto on_its_host = [&](std::size_t other) { return slots_[other].host == slot.host; };
    return RetryRanking{.is_retired = slot.retired,
                        .is_unproven_for_last_attempt = is_last_attempt && !slot.has_worked,
                        .other_runs_failed = slot.failures.size() - slot.failures.count(run),
                        .failures_of_this_run = std::ranges::count(failed_on, index),
                        .run_failed_on_its_host = std::ranges::any_of(failed_on, on_its_host),
                        .is_busy = slot.run.has_value()};
  };
  std::size_t best = 0;
  for (std::size_t slot = 1; slot < slots_.size(); ++slot) {
    if (ranking(slot) < ranking(best)) best = slot;
  }
  const bool another_may_yet_work = is_last_attempt && !slots_[best].has_worked && busy_ > 0;
  if (slots_[best].run || another_may_yet_work) return std::nullopt;
  return best;
}

std::vector<Scheduler::Assignment> Scheduler::assign() {
  std::vector<Assignment> assignments;
  const auto give = [&](std::size_t slot, std::size_t run) {
    slots_[slot].run = run;
    ++busy_;
    assignments.push_back({slot, run});
  };
  for (const std::size_t run : std::exchange(retries_, {})) {
    if (const auto slot = slot_for_retry(run)) {
      give(*slot, run);
    } else {
      retries_.push_back(run);
    }
  }
  for (std::size_t slot = 0; slot < slots_.size() && !ready_.empty(); ++slot) {
    if (slots_[slot].run || slots_[slot].retired) continue;
    give(slot, ready_.extract(ready_.begin()).value().second);
  }
  return assignments;
}

std::size_t Scheduler::release(SlotState& slot) {
  --busy_;
  return std::exchange(slot.run, std::nullopt).value();
}

void Scheduler::finish(std::size_t slot, bool succeeded) {
  const std::size_t run = release(slots_[slot]);
  for (const std::size_t follower : runs_[run].followers) {
    if (succeeded && --runs_[follower].awaited == 0) make_ready_if_free(follower);
  }
  slots_[slot].failures.clear();
  slots_[slot].has_worked = true;
}

Scheduler::Verdict Scheduler::fail(std::size_t slot, bool saved_new_work) {
  SlotState& state = slots_[slot];
  const std::size_t run = release(state);
  if (saved_new_work) {
    failed_on_[run].clear();
    state.failures.clear();
    state.has_worked = true;
  }
  failed_on_[run].push_back(slot);
  state.failures.insert(run);

  if (failed_on_[run].size() == most_attempts) {
    for (SlotState& other : slots_) {
      if (other.failures.erase(run) > 0) other.retired = false;
    }
    return {.gave_up = true};
  }
  retries_.push_back(run);
  const auto does_better = [&](const SlotState& other) {
    return !other.retired && other.failures.size() < state.failures.size();
  };
  state.retired = state.failures.size() >= failures_to_retire && std::ranges::any_of(slots_, does_better);
  return {.retired = state.retired};
}

std::size_t Scheduler::slots_in_service() const { return std::ranges::count(slots_, false, &SlotState::retired); }

double finishing_time(std::vector<double> slots, std::vector<double> waiting) {
  std::ranges::sort(waiting, std::greater());
  std::ranges::make_heap(slots, std::greater());
  for (const double run : waiting) {
    std::ranges::pop_heap(slots, std::greater());
    slots.back() += run;
    std::ranges::push_heap(slots, std::greater());
  }
  return std::ranges::max(slots);
}

}  // namespace sweepmap
