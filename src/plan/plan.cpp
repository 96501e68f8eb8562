#include "plan/plan.hpp"

#include <algorithm>
#include <set>

#include "common/strings.hpp"
#include "job/grid.hpp"
#include "plan/resolve_start.hpp"
#include "plan/tuning.hpp"

namespace sweepmap {
namespace {

void check_names_differ(const std::vector<PlannedJob>& jobs) {
  std::map<std::string, const Job*> by_name;
  for (const PlannedJob& planned : jobs) {
    const Job& job = planned.job;
    if (const auto [twin, is_new] = by_name.emplace(job.name, &job); !is_new) {
      throw InputError("{} and {} are both called '{}', so they would share one results.h5. Rename one.",
                       twin->second->file.string(), job.file.string(), job.name);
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

// All data is read first, so that a mistake in it costs no download.
PlannedJob with_datasets(Job given, const std::vector<Cell>& grid, Inputs& inputs) {
  PlannedJob job{std::move(given)};
  for (const Cell& cell : grid) {
    for (const Settings* settings : cell.all_settings()) {
      const Roles roles = resolve_roles(*settings);
      for (const auto& names : {roles.trained(), roles.scored()}) {
        for (const std::string& name : names) job.datasets[name] = &inputs.dataset(job.job.sources.datasets.at(name));
      }
    }
  }
  return job;
}

class Planner {
 public:
  Planner(Plan& plan, Inputs& inputs) : plan_(plan), inputs_(inputs), rows_(inputs) {}

  void add_cells(PlannedJob& job, const std::vector<Cell>& grid) {
    // Sets that are left out count too, so that narrowing an axis makes no new mistake.
    trained_.clear();
    for (const Cell& cell : grid) {
      for (const Settings* settings : cell.all_settings()) {
        trained_.insert(settings->train);
        trained_.insert(settings->aux.begin(), settings->aux.end());
      }
    }
    std::set<std::size_t> known_stages;
    for (const Cell& cell : grid) {
      std::optional<std::size_t> stage;
      for (const Variant& variant : cell.stages) {
        PlannedCell planned = add_stage(job, variant, stage);
        stage = planned.run;
        if (known_stages.insert(planned.run).second) job.stages.push_back(std::move(planned));
      }
      PlannedCell planned = add_run(job, cell.axes, cell.settings, stage);
      for (const Variant& candidate : cell.candidates) {
        const PlannedCell other = add_run(job, cell.axes, candidate.settings, stage);
        if (other.roles != planned.roles || other.model != planned.model) {
          throw InputError(
              "{}: the candidates of tune differ in their model or in the sets that they train on or score. Put that "
              "under sweep.",
              job.job.tune.front().origin);
        }
        planned.candidates.push_back(other.run);
      }
      job.cells.push_back(std::move(planned));
    }
    remark_on_idle_axes(job, inputs_);
    remark_on_idle_row_list(grid, inputs_);
    for (const std::string& text : inputs_.take_remarks()) job.remarks.try_emplace(text);
  }

 private:
  PlannedCell add_stage(PlannedJob& job, const Variant& variant, std::optional<std::size_t> earlier) {
    try {
      PlannedCell cell = add_run(job, variant.axes, variant.settings, earlier);
      cell.stage = variant.stage;
      return cell;
    } catch (const InputError& error) {
      throw InputError(
          "{} This is in stage '{}', which has what it does not set itself from run and the axes; there, dev: none or "
          "eval: none drops a set.",
          error.what(), variant.stage);
    }
  }

  PlannedCell add_run(PlannedJob& job, const Json& axes, const Settings& settings, std::optional<std::size_t> stage) {
    PlannedCell cell{axes, resolve_roles(settings), settings.model};
    check_multitask_names(settings, job, trained_);
    const Sources& sources = job.job.sources;
    PlannedRun run = resolve_run(settings, cell.roles, sources, inputs_, rows_, stage ? &plan_.runs[*stage] : nullptr);
    run.stage = stage;
    for (const PlannedRun* link = &run; link->stage; link = &plan_.runs[*link->stage]) {
      remark_on_seen_rows(settings, cell.roles, run, plan_.runs[*link->stage], sources, inputs_);
      if (link->spec.start) remark_on_choice_of_start(settings, cell.roles, *link->spec.start, sources, inputs_);
    }
    for (const std::string& text : inputs_.take_remarks()) job.remarks[text].insert(run.id);
    const auto [entry, is_new] = index_of_id_.emplace(run.id, plan_.runs.size());
    cell.run = entry->second;
    if (!is_new) {
      share_run(plan_.runs[cell.run], run, settings);
      return cell;
    }
    if (stage && run.spec.start) plan_.runs[*stage].options.keep.add(weights_for(*run.spec.start, plan_.runs[*stage]));
    plan_.costs.push_back(estimate_cost(run, inputs_));
    plan_.runs.push_back(std::move(run));
    return cell;
  }

  Plan& plan_;
  Inputs& inputs_;
  RowResolver rows_;
  std::map<std::string, std::size_t> index_of_id_;
  std::set<std::string> trained_;  // By the job at hand.
};

}  // namespace

std::string PlannedCell::name() const {
  return stage.empty() ? describe_axes(axes) : std::string(trim("stage " + stage + " " + describe_axes(axes)));
}

std::vector<std::reference_wrapper<const PlannedCell>> PlannedJob::cells_and_stages() const {
  std::vector<std::reference_wrapper<const PlannedCell>> all(cells.begin(), cells.end());
  all.insert(all.end(), stages.begin(), stages.end());
  return all;
}

Plan make_plan(std::vector<Job> jobs, Inputs& inputs) {
  std::vector<std::vector<Cell>> grids;
  std::ranges::transform(jobs, std::back_inserter(grids), expand_grid);
  std::vector<PlannedJob> read;
  read.reserve(jobs.size());
  for (std::size_t j = 0; j < jobs.size(); ++j) read.push_back(with_datasets(std::move(jobs[j]), grids[j], inputs));
  check_names_differ(read);

  Plan plan;
  Planner planner(plan, inputs);
  for (std::size_t j = 0; j < read.size(); ++j) {
    planner.add_cells(read[j], grids[j]);
    std::optional<PlannedJob> trials = add_tunings(plan, read[j], grids[j]);
    plan.jobs.push_back(std::move(read[j]));
    if (trials) plan.jobs.push_back(std::move(*trials));
  }
  check_names_differ(plan.jobs);
  mark_conditional_runs(plan);
  return plan;
}

std::string describe_axes(const Json& axes) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : axes.items()) parts.push_back(name + "=" + plain_text(value));
  return join(parts, " ");
}

}  // namespace sweepmap
