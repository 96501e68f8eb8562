// What an output folder already holds of a plan. Reads no logits, unless told to be thorough.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "store/run_state.hpp"

namespace sweepmap {

struct SurveyedRun {
  RunState state;                 // Less what is damaged.
  std::vector<fs::path> damaged;  // The files.
  bool differs_from_file = false;
  std::string shortcoming;  // Of a finished run that --redo would train again.
  // Trained by an earlier start of this submission. Its --redo would never end if such a run falls back each time.
  bool is_from_this_job = false;

  // A crash may not happen again, so it is tried at every start; a NaN would.
  [[nodiscard]] bool needs_training(bool redo) const;
  // Of a run that needs training. One that is done starts over.
  [[nodiscard]] double share_saved() const { return state.status == RunStatus::done ? 0 : state.saved; }
  [[nodiscard]] double share_left() const { return 1 - share_saved(); }
};

// One for each of the plan's runs.
std::vector<SurveyedRun> survey(const Plan& plan, const OutputFolder& out, Check check);

// "3 finished runs were trained by another engine revision. ...", for each kind of shortcoming.
std::vector<std::string> describe_shortcomings(const std::vector<SurveyedRun>& stored);

// What people call each run: the axes of its first cell, after the job's name if there are several jobs.
std::vector<std::string> run_names(const Plan& plan);

}  // namespace sweepmap
