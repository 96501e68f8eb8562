// Which run goes to which slot. Events in, assignments out: no clock, no files and no MPI.
//
// Of the runs that are ready, the one with the longest chain of work behind it goes first. When one fails, the fault
// may be its own or its slot's, so it is tried elsewhere, and last on a slot that is known to work. A slot that fails
// run after run is retired, unless those fail elsewhere too.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace sweepmap {

class Scheduler {
 public:
  // In a row, without saving any new work.
  static constexpr std::size_t most_attempts = 3;
  static constexpr std::size_t failures_to_retire = 3;

  struct Assignment {
    std::size_t slot, run;
  };

  struct Verdict {
    bool gave_up = false;  // On the run.
    bool retired = false;  // The slot.
  };

  struct Task {
    double cost = 0;
    std::vector<std::size_t> after;  // It is ready when these are finished and, if it is held, admitted.
    bool is_held = false;
    std::vector<std::size_t> chosen_by;  // Whether it is admitted turns on these, so it lengthens their chains.
  };

  // `hosts` has that of each slot.
  Scheduler(const std::vector<Task>& tasks, const std::vector<std::string>& hosts);

  // Work for the idle slots.
  std::vector<Assignment> assign();
  // The slot's run is over, through no fault of the slot. If it failed, what comes after it never starts.
  void finish(std::size_t slot, bool succeeded = true);
  void admit(std::size_t run);
  Verdict fail(std::size_t slot, bool saved_new_work);

  [[nodiscard]] bool all_over() const { return busy_ == 0 && ready_.empty() && retries_.empty(); }
  [[nodiscard]] std::size_t slots_in_service() const;

 private:
  struct SlotState {
    std::string host;
    std::optional<std::size_t> run;
    std::set<std::size_t> failures;  // The runs that it has failed since it last did some good.
    bool has_worked = false;
    bool retired = false;
  };

  struct RunState {
    double chain = 0;  // Its cost, and that of the longest chain of runs that wait for it.
    std::size_t awaited = 0;
    bool is_held = false;
    std::vector<std::size_t> followers;
  };

  void make_ready_if_free(std::size_t run);
  std::size_t release(SlotState& slot);
  [[nodiscard]] std::optional<std::size_t> slot_for_retry(std::size_t run) const;

  std::vector<SlotState> slots_;
  std::vector<RunState> runs_;
  std::set<std::pair<double, std::size_t>> ready_;  // By negated chain.
  std::vector<std::size_t> retries_;
  std::vector<std::vector<std::size_t>> failed_on_;  // The slots, for each run.
  std::size_t busy_ = 0;
};

// When the last slot is free, given what each still has to do and the runs that wait, which go longest first.
double finishing_time(std::vector<double> slots, std::vector<double> waiting);

}  // namespace sweepmap
