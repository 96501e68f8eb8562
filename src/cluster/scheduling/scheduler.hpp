// Which run goes to which slot. Events in, assignments out: no clock, no files and no MPI.
//
// Runs go longest first. When one fails, the fault may be its own or its slot's, so it is tried elsewhere, and last
// on a slot that is known to work. A slot that fails run after run is retired, unless those fail elsewhere too.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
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

  // The cost of each run, and the host of each slot.
  Scheduler(const std::vector<double>& costs, const std::vector<std::string>& hosts);

  // Work for the idle slots.
  std::vector<Assignment> assign();
  // The slot's run is over, through no fault of the slot.
  void finish(std::size_t slot);
  Verdict fail(std::size_t slot, bool saved_new_work);

  [[nodiscard]] bool all_over() const { return busy_ == 0 && fresh_.empty() && retries_.empty(); }
  [[nodiscard]] std::size_t slots_in_service() const;

 private:
  struct SlotState {
    std::string host;
    std::optional<std::size_t> run;
    std::set<std::size_t> failures;  // The runs that it has failed since it last did some good.
    bool has_worked = false;
    bool retired = false;
  };

  std::size_t release(SlotState& slot);
  [[nodiscard]] std::optional<std::size_t> slot_for_retry(std::size_t run) const;

  std::vector<SlotState> slots_;
  std::vector<std::size_t> fresh_;  // The longest last.
  std::vector<std::size_t> retries_;
  std::vector<std::vector<std::size_t>> failed_on_;  // The slots, for each run.
  std::size_t busy_ = 0;
};

// When the last slot is free, given what each still has to do and the runs that wait, which go longest first.
double finishing_time(std::vector<double> slots, std::vector<double> waiting);

}  // namespace sweepmap
