#include "cluster/survey.hpp"

#include "common/strings.hpp"
#include "trainer/order.hpp"

namespace sweepmap {

bool SurveyedRun::needs_training(bool redo) const {
  if (state.status == RunStatus::done) return redo && !shortcoming.empty();
  return redo || !state.diverged;
}

std::vector<SurveyedRun> survey(const Plan& plan, const OutputFolder& out, Check check) {
  std::vector<SurveyedRun> stored;
  for (const PlannedRun& planned : plan.runs) {
    const RunFolder folder = out.run(planned.id);
    SurveyedRun& run = stored.emplace_back(read_run_state(folder));
    const Json as_read = run.state;
    run.damaged = drop_damaged(folder, run.state, check);
    run.differs_from_file = Json(run.state) != as_read;
    if (run.state.status == RunStatus::done) run.shortcoming = shortcoming(folder, run.state, planned.options);
  }
  return stored;
}

std::vector<std::string> describe_shortcomings(const std::vector<SurveyedRun>& stored) {
  std::map<std::string, std::size_t> counts;
  for (const SurveyedRun& run : stored) {
    if (!run.shortcoming.empty()) ++counts[run.shortcoming];
  }
  std::vector<std::string> messages;
  messages.reserve(counts.size());
  for (const auto& [reason, count] : counts) {
    messages.push_back(
        std::format("{}: {}, and kept. Add --redo to train again.", count_of(count, "finished run"), reason));
  }
  return messages;
}

std::vector<std::string> run_names(const Plan& plan) {
  std::vector<std::string> names(plan.runs.size());
  for (const PlannedJob& job : plan.jobs) {
    for (const PlannedCell& cell : job.cells) {
      std::string& name = names[cell.run];
      if (!name.empty()) continue;
      name = describe_axes(cell.axes);
      if (plan.jobs.size() > 1 || name.empty()) name = trim(job.job.name + " " + name);
    }
  }
  return names;
}

}  // namespace sweepmap
