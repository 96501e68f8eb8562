#include "cluster/sweep_status.hpp"

#include <algorithm>
#include <map>

#include "cluster/folder_lock.hpp"
#include "common/error.hpp"

namespace sweepmap {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Running, host, gpu, progress)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunEntry, id, name, epochs, running)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobStatus, name, sweep, runs, seconds_left)

namespace {

JobStatus read_job_status(const fs::path& file) {
  try {
    return Json::parse(read_file(file));
  } catch (const Json::exception&) {
    throw InputError("{}: damaged. Run the job again to make it anew.", file.string());
  }
}

Json describe_run(const OutputFolder& out, const RunEntry& entry, const std::optional<Running>& running) {
  const RunState state = read_run_state(out.run(entry.id));
  Json run{{"id", entry.id},
           {"name", entry.name},
           {"state", state.status},
           {"epoch", state.epochs.empty() ? 0 : state.epochs.back().epoch},
           {"epochs", entry.epochs},
           {"saved", state.saved},
           {"dev_accuracy", state.dev_accuracy},
           {"examples_per_second", state.examples_per_second},
           {"host", state.provenance.value("host", Json())},
           {"gpu", state.provenance.value("gpu", Json())},
           {"error", nullptr},
           {"log", out.run(entry.id).log()}};
  if (running && state.status != RunStatus::done) {
    run["state"] = RunStatus::running;
    // The coordinator's word may be some seconds older than the trainer's.
    if (running->progress.epoch > run["epoch"]) {
      run["epoch"] = running->progress.epoch;
      run["examples_per_second"] = running->progress.examples_per_second;
    }
    run["host"] = running->host;
    run["gpu"] = running->gpu.empty() ? Json() : Json(running->gpu);
  } else if (state.status == RunStatus::failed) {
    run["error"] = state.error;
  }
  return run;
}

}  // namespace

void write_job_status(const OutputFolder& out, const JobStatus& status) {
  Json json = status;
  json["format_version"] = format_version;
  write_file(out.status(status.name), json_text(json) + "\n");
}

Json read_sweep_status(const fs::path& folder) {
  OutputFolder out{folder};
  std::vector<fs::path> files;
  if (fs::is_regular_file(out.status("."))) {
    files.push_back(out.status("."));
    out.path = (folder / "..").lexically_normal();
  } else {
    std::error_code absent;
    for (const auto& job : fs::directory_iterator(folder, absent)) {
      if (fs::is_regular_file(out.status(job.path().filename()))) files.push_back(out.status(job.path().filename()));
    }
  }
  if (files.empty()) {
    throw InputError("{}: no sweep has started here. Give the folder that was `run`'s --out.", folder.string());
  }
  std::ranges::sort(files);

  const std::optional<std::string> holder = describe_holder(out);
  Json status{{"holder", holder}, {"seconds_left", nullptr}, {"runs", Json::array()}};
  std::map<std::string, std::size_t> place_of_run;
  for (const fs::path& file : files) {
    const JobStatus job = read_job_status(file);
    const bool is_live = holder == job.sweep;
    if (is_live) status["seconds_left"] = job.seconds_left;
    for (const RunEntry& entry : job.runs) {
      const auto [place, is_new] = place_of_run.emplace(entry.id, place_of_run.size());
      Json& run = status["runs"][place->second];
      if (is_new || is_live) run.update(describe_run(out, entry, is_live ? entry.running : std::nullopt));
      run["jobs"].push_back(job.name);
    }
  }
  for (const RunStatus state : {RunStatus::done, RunStatus::running, RunStatus::pending, RunStatus::failed}) {
    status[Json(state).get<std::string>()] =
        std::ranges::count_if(status["runs"], [&](const Json& run) { return run["state"] == Json(state); });
  }
  return status;
}

}  // namespace sweepmap
