#include "plan/plan.hpp"

#include <algorithm>
#include <set>

#include "common/strings.hpp"
#include "job/grid.hpp"

namespace sweepmap {
namespace {

void check_names_differ(const std::vector<Job>& jobs) {
  for (auto job = jobs.begin(); job != jobs.end(); ++job) {
    if (const auto twin = std::ranges::find(jobs.begin(), job, job->name, &Job::name); twin != job) {
      throw InputError("{} and {} are both called '{}', so they would share one results.h5. Rename one.",
                       twin->file.string(), job->file.string(), job->name);
    }
  }
}

// A weight or a head for a set that no cell has is most likely meant for another.
void check_multitask_names(const Settings& settings, const PlannedJob& job, const std::set<std::string>& trained) {
  if (settings.aux.empty() || settings.epochs == 0) return;
  for (const auto& [name, weight] : settings.weights) {
    if (trained.contains(name)) continue;
    throw InputError("{}: multitask.weights names {}, which no run of this job trains on.",
                     settings.where("multitask.weights"), name);
  }
  for (const auto& [name, other] : settings.heads) {
    for (const std::string& set : {name, other}) {
      if (trained.contains(set) || (set == name && job.datasets.contains(name))) continue;
      throw InputError("{}: multitask.heads names {}, which no run of this job {}.", settings.where("multitask.heads"),
                       set, set == name ? "uses" : "trains on");
    }
  }
}

// Neither setting is in a run's id, so cells that differ only in them would show one run's numbers twice.
void share_run(PlannedRun& run, const PlannedRun& twin, const Settings& settings) {
  run.options.keep.add(twin.options.keep);
  if (run.options.dev.empty()) run.options.dev = twin.options.dev;
  if (run.options.device == twin.options.device && run.options.fast_path == twin.options.fast_path) return;
  const char* key = run.options.device == twin.options.device ? "fast_path" : "device";
  throw InputError("{}: one run is asked for with two values of {}. To compare them, run each into its own --out.",
                   settings.where(key), key);
}

void remark_on_idle_axes(const PlannedJob& job, Inputs& inputs) {
  std::size_t stride = job.cells.size();
  for (const Axis& axis : job.job.axes) {
    const std::size_t size = axis.values.size();
    stride /= size;
    bool has_effect = size == 1;
    for (std::size_t i = 0; i < job.cells.size() && !has_effect; ++i) {
      const PlannedCell& first = job.cells[i - i / stride % size * stride];
      has_effect = job.cells[i].run != first.run || job.cells[i].roles.dev != first.roles.dev;
    }
    if (!has_effect)
      inputs.remark(axis.origin, std::format("every value of axis '{}' gives the same runs.", axis.name));
  }
}

void remark_on_idle_row_list(const std::vector<Cell>& cells, Inputs& inputs) {
  const auto has_list = [](const Cell& cell) { return !cell.settings.remove_rows.empty(); };
  const auto uses_list = [&](const Cell& cell) {
    return has_list(cell) && cell.settings.remove_by.value_or(RemoveBy::file) == RemoveBy::file;
  };
  const auto cell = std::ranges::find_if(cells, has_list);
  if (cell == cells.end() || std::ranges::any_of(cells, uses_list)) return;
  inputs.remark(cell->settings.where("remove.rows"),
                std::format("remove.rows is not used, as remove.by is {}. Make that file.",
                            name_of(cell->settings.remove_by.value())));
}

}  // namespace

Plan make_plan(std::vector<Job> jobs, Inputs& inputs) {
  check_names_differ(jobs);
  Plan plan;
  std::vector<std::vector<Cell>> grids;
  std::ranges::transform(jobs, std::back_inserter(grids), expand_grid);
  // All data is read first, so that a mistake in it costs no download.
  for (std::size_t j = 0; j < jobs.size(); ++j) {
    PlannedJob& job = plan.jobs.emplace_back(std::move(jobs[j]));
    for (const Cell& cell : grids[j]) {
      const Roles& roles = job.cells.emplace_back(cell.axes, resolve_roles(cell.settings), cell.settings.model).roles;
      for (const auto& names : {roles.trained(), roles.scored()}) {
        for (const std::string& name : names) job.datasets[name] = &inputs.dataset(job.job.sources.datasets.at(name));
      }
    }
  }

  RowResolver rows(inputs);
  std::map<std::string, std::size_t> index_of_id;
  for (std::size_t j = 0; j < jobs.size(); ++j) {
    PlannedJob& job = plan.jobs[j];
    // Sets that are left out count too, so that narrowing an axis makes no new mistake.
    std::set<std::string> trained;
    for (const Cell& cell : grids[j]) {
      trained.insert(cell.settings.train);
      trained.insert(cell.settings.aux.begin(), cell.settings.aux.end());
    }
    for (std::size_t i = 0; i < job.cells.size(); ++i) {
      const Settings& settings = grids[j][i].settings;
      check_multitask_names(settings, job, trained);
      PlannedRun run = resolve_run(settings, job.cells[i].roles, job.job.sources, inputs, rows);
      const auto [entry, is_new] = index_of_id.emplace(run.id, plan.runs.size());
      job.cells[i].run = entry->second;
      for (const std::string& text : inputs.take_remarks()) job.remarks[text].insert(run.id);
      if (!is_new) {
        share_run(plan.runs[entry->second], run, settings);
        continue;
      }
      plan.costs.push_back(estimate_cost(run, inputs));
      plan.runs.push_back(std::move(run));
    }
    remark_on_idle_axes(job, inputs);
    remark_on_idle_row_list(grids[j], inputs);
    for (const std::string& text : inputs.take_remarks()) job.remarks.try_emplace(text);
  }
  return plan;
}

std::string describe_axes(const Json& axes) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : axes.items()) parts.push_back(name + "=" + plain_text(value));
  return join(parts, " ");
}

}  // namespace sweepmap
