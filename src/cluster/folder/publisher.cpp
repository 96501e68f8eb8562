#include "cluster/folder/publisher.hpp"

#include <condition_variable>
#include <set>

#include "cluster/folder/folder_lock.hpp"
#include "common/clock.hpp"
#include "trainer/shortcoming.hpp"

namespace sweepmap {
namespace {

Json cell_to_json(const PlannedCell& cell, const std::string& run) {
  const Roles& roles = cell.roles;
  return {{"axes", cell.axes},
          {"run", run},
          {"roles", {{"train", roles.train}, {"dev", roles.dev}, {"eval", roles.eval}, {"aux", roles.aux}}}};
}

// Gives the run's datasets the names that this cell knows them by.
void name_datasets(IndexedRun& indexed, const RunSpec& spec, const Roles& roles, const PlannedJob& job) {
  const auto hash = [&](const std::string& name) -> const std::string& { return job.datasets.at(name)->data.sha256; };
  for (const auto& names : {roles.trained(), roles.scored()}) {
    for (const std::string& name : names) {
      if (std::ranges::count(spec.train, hash(name), &TrainingSet::data) > 0) indexed.trained[name] = hash(name);
      if (std::ranges::count(spec.record, hash(name), &RecordedSet::data) > 0) indexed.recorded[name] = hash(name);
    }
  }
}

}  // namespace

Publisher::Publisher(const Plan& plan, OutputFolder out, const std::vector<SurveyedRun>& stored)
    : plan_(plan), out_(std::move(out)), running_(stored.size()) {
  for (const SurveyedRun& run : stored) stored_.push_back(run.state);
  shown_ = stored_;
  for (const PlannedJob& job : plan.jobs) add_job(job);
  publish();
  thread_ = std::jthread([this](const std::stop_token& stop) { keep_publishing(stop); });
}

void Publisher::add_job(const PlannedJob& planned) {
  PublishedJob& job = jobs_.emplace_back(&planned);
  job.index = {.name = planned.job.name, .job = resolved_job(planned.job)};
  job.status = {.name = planned.job.name, .sweep = describe_holder(out_).value_or("")};
  for (const auto& [name, dataset] : planned.datasets) job.index.dataset_keys[name] = dataset->key;
  for (const PlannedCell& cell : planned.cells) {
    const PlannedRun& run = plan_.runs[cell.run];
    job.index.cells.push_back(json_text(cell_to_json(cell, run.id)));
    const auto [place, is_new] = job.place_of_run.emplace(cell.run, job.index.runs.size());
    if (is_new) {
      job.index.runs.push_back({.id = run.id, .spec = json_text(spec_to_json(run.spec)), .state = &shown_[cell.run]});
      job.status.runs.push_back({run.id, describe_axes(cell.axes), run.spec.epochs});
    }
    name_datasets(job.index.runs[place->second], run.spec, cell.roles, planned);
  }
  remove_pending_files(out_.results(job.index.name).parent_path());
  note_kept(keep_earlier_results(out_, job.index),
            "the earlier results.h5 has runs that the job has lost, or is not this sweep's");
  note_kept(keep_foreign_status(out_, job.index.name), "status.json is damaged, or not sweepmap's");
}

void Publisher::note_kept(const std::optional<fs::path>& copy, std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  if (copy) notes_.push_back(std::format("{}; it is kept as {}", reason, copy->string()));
}

std::vector<std::string> Publisher::take_notes() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notes_, {});
}

std::vector<StoredRemark> Publisher::remarks_on(const PublishedJob& job) const {
  std::vector<StoredRemark> remarks;
  for (const auto& [name, dataset] : job.planned->datasets) {
    for (const Remark& remark : dataset->remarks) remarks.push_back({remark.text, name});
  }
  auto on_runs = job.planned->remarks;
  for (const auto& [run, place] : job.place_of_run) {
    if (stored_[run].status != RunStatus::done) continue;
    const std::string difference = difference_from_job(stored_[run], plan_.runs[run].options);
    if (!difference.empty())
      on_runs["Some runs were " + difference + ". `sweepmap run --redo` trains them again."].insert(plan_.runs[run].id);
  }
  for (const auto& [text, runs] : on_runs) remarks.push_back({.text = text, .runs = {runs.begin(), runs.end()}});
  return remarks;
}

void Publisher::set_state(std::size_t run, RunState state) {
  const std::scoped_lock lock(mutex_);
  news_.states[run] = std::move(state);
}

void Publisher::set_running(std::size_t run, std::optional<Running> running) {
  const std::scoped_lock lock(mutex_);
  news_.running[run] = std::move(running);
}

void Publisher::set_seconds_left(std::optional<double> seconds) {
  const std::scoped_lock lock(mutex_);
  news_.seconds_left = seconds;
}

std::exception_ptr Publisher::failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void Publisher::take_news() {
  News news;
  {
    const std::scoped_lock lock(mutex_);
    news = std::exchange(news_, {.seconds_left = news_.seconds_left});
  }
  std::set<std::size_t> changed;
  for (auto& [run, state] : news.states) {
    stored_[run] = std::move(state);
    changed.insert(run);
  }
  for (const auto& [run, running] : news.running) {
    if (running_[run] != running.has_value()) changed.insert(run);
    running_[run] = running.has_value();
  }
  for (const std::size_t run : changed) {
    shown_[run] = stored_[run];
    if (running_[run] && stored_[run].status != RunStatus::done) shown_[run].status = RunStatus::running;
  }
  for (PublishedJob& job : jobs_) {
    job.status.seconds_left = news.seconds_left;
    for (const std::size_t run : changed) job.results_are_stale |= job.place_of_run.contains(run);
    for (const auto& [run, running] : news.running) {
      if (job.place_of_run.contains(run)) job.status.runs[job.place_of_run.at(run)].running = running;
    }
  }
}

void Publisher::publish() {
  take_news();
  for (PublishedJob& job : jobs_) {
    if (job.results_are_stale) {
      job.index.remarks = remarks_on(job);
      note_kept(publish_results(out_, job.index), "results.h5 has been changed");
    }
    job.results_are_stale = false;
    write_job_status(out_, job.status);
  }
}

void Publisher::keep_publishing(const std::stop_token& stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  // However large the sweep, publishing takes at most a twentieth of a core.
  for (double pause = 1;
       !never.wait_for(lock, stop, std::chrono::duration<double>(pause), [&] { return stop.stop_requested(); });) {
    lock.unlock();
    const Stopwatch took;
    std::exception_ptr failure;
    try {
      publish();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    pause = std::max(2.0, 20 * took.seconds());
    lock.lock();
    failure_ = failure;
  }
}

void Publisher::finish() {
  thread_ = {};
  set_seconds_left(std::nullopt);
  publish();
}

}  // namespace sweepmap
