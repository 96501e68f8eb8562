#include "cluster/folder/survey.hpp"

#include <algorithm>

#include "cluster/slurm/allocation.hpp"
#include "common/strings.hpp"
#include "trainer/dev_rows.hpp"
#include "trainer/shortcoming.hpp"

namespace sweepmap {

namespace {

// Which weights are the best depends on the job's dev set, and another job may have trained the run.
void score_dev_sets(const PlannedRun& run, const RunFolder& folder, RunState& state) {
  for (const std::string& dev : run.options.keep.best_on) {
    if (dev.empty() || state.epochs.empty() || state.epochs.front().accuracy.contains(dev)) continue;
    LoadedDataset& dataset = *run.datasets.at(dev);
    const auto trained = std::ranges::find(run.spec.train, dev, &TrainingSet::data);
    const Rows held_out = trained == run.spec.train.end() ? Rows() : dataset.selector.select(trained->rule).held_out;
    DevRows(dataset.data, held_out, run.options.keep.dev_sets.at(dev)).score_stored(folder, state.epochs);
  }
}

}  // namespace

bool SurveyedRun::needs_training(bool redo) const {
  if (state.status == RunStatus::done) return redo && !shortcoming.empty() && !is_from_this_job;
  return redo || !state.diverged;
}

std::vector<SurveyedRun> survey(const Plan& plan, const OutputFolder& out, Check check) {
  std::vector<SurveyedRun> stored;
  for (const PlannedRun& planned : plan.runs) {
    const RunFolder folder = out.run(planned.id);
    SurveyedRun& run = stored.emplace_back(read_run_state(folder));
    const Json as_read = run.state;
    run.damaged = drop_damaged(folder, run.state, check);
    if (run.state.status == RunStatus::done) score_dev_sets(planned, folder, run.state);
    run.differs_from_file = Json(run.state) != as_read;
    if (run.state.status == RunStatus::done) run.shortcoming = shortcoming(folder, run.state, planned.options);
    const Json job = run.state.provenance.value("slurm_job_id", Json());
    run.is_from_this_job = job.is_string() && is_earlier_start(job);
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
