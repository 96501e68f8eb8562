#include "plan/plan.hpp"

#include <algorithm>
#include <set>

#include "common/strings.hpp"
#include "job/grid.hpp"
#include "plan/check_tokens.hpp"
#include "plan/groups.hpp"
#include "plan/idle_settings.hpp"
#include "plan/leaks.hpp"
#include "plan/resolve_reading.hpp"
#include "plan/resolve_start.hpp"
#include "plan/tuning.hpp"
#include "settings/setting_values.hpp"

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
  run.values.insert(twin.values.begin(), twin.values.end());
  if (run.options.dev.empty()) run.options.dev = twin.options.dev;
  if (run.options.device == twin.options.device && run.options.fast_path == twin.options.fast_path) return;
  const char* key = run.options.device == twin.options.device ? "fast_path" : "device";
  throw InputError("{}: one run is asked for with two values of {}. To compare them, run each into its own --out.",
                   settings.where(key), key);
}

// In the order that a report gives them too.
std::shared_ptr<JobFeatures> features_of_job(const PlannedJob& job, const std::vector<Cell>& grid) {
  Words trained;
  Words dev;
  Words eval;
  for (const Cell& cell : grid) {
    const Roles roles = resolve_roles(cell.settings);
    if (!roles.train.empty()) add_once(trained, roles.train);
    if (!roles.dev.empty()) add_once(dev, roles.dev);
    for (const std::string& name : roles.eval) add_once(eval, name);
  }
  auto features = std::make_shared<JobFeatures>(trained + dev + eval + keys_of(job.datasets),
                                                [sets = job.datasets](const std::string& name) {
                                                  return sets.at(name)->missing ? nullptr : &sets.at(name)->features;
                                                });
  for (const Cell& cell : grid) {
    for (const Settings* settings : cell.all_settings()) {
      features->use_for_groups(groups_of(*settings));
      if (!settings->subsample_per.empty()) features->use_for_groups(strata_of(*settings));
    }
  }
  return features;
}

// All data is read first, so that a mistake in it costs no download.
PlannedJob with_datasets(Job given, const std::vector<Cell>& grid, Inputs& inputs) {
  PlannedJob job{std::move(given)};
  refuse_idle_settings(job.job, grid, inputs);
  refuse_idle_bins(job.job, grid, inputs);
  for (const Cell& cell : grid) {
    for (const Settings* settings : cell.all_settings()) {
      for (const std::string& name : resolve_roles(*settings).all())
        job.datasets[name] = &inputs.dataset(job.job.sources.datasets.at(name));
    }
  }
  job.features = features_of_job(job, grid);
  return job;
}

// With what the runs above them need recorded.
std::vector<Variant> stages_to_train(const Cell& cell, const Sources& sources, Inputs& inputs) {
  std::vector<Variant> stages = cell.stages;
  const auto ask = [&](const Settings& reader, const StageLinks& links) {
    for (const auto& [key, stage] : links) {
      if (key != "start_from") record_for_reader(stages[stage].settings, reader, key, sources, inputs);
    }
  };
  ask(cell.settings, cell.links);
  for (const auto* variants : {&cell.stages, &cell.candidates}) {
    for (const Variant& variant : *variants) ask(variant.settings, variant.links);
  }
  return stages;
}

// ", where way=short", by the axes that decide whether a cell is marked. Empty if none does but the model's.
std::string where_marked(const PlannedJob& job, const std::vector<bool>& is_marked) {
  Words deciding;
  std::size_t stride = job.cells.size();
  for (const Axis& axis : job.job.axes) {
    stride /= axis.values.size();
    for (std::size_t i = 0; i < job.cells.size() && axis.name != "model"; ++i) {
      if (is_marked[i] != is_marked[i - i / stride % axis.values.size() * stride]) add_once(deciding, axis.name);
    }
  }
  Words cells;
  for (std::size_t i = 0; i < job.cells.size() && !deciding.empty(); ++i) {
    if (!is_marked[i]) continue;
    Json axes;
    for (const std::string& name : deciding) axes[name] = job.cells[i].axes.at(name);
    add_once(cells, describe_axes(axes));
  }
  return cells.empty() ? "" : ", where " + join_some(cells, 10, " or ");
}

class Planner {
 public:
  Planner(Plan& plan, Inputs& inputs) : plan_(plan), inputs_(inputs), methods_(inputs), rows_(inputs, methods_) {}

  void add_cells(PlannedJob& job, const std::vector<Cell>& grid) {
    // Sets that are left out count too, so that narrowing an axis makes no new mistake.
    trained_.clear();
    for (const Cell& cell : grid) {
      for (const Settings* settings : cell.all_settings()) {
        trained_.insert(settings->train);
        trained_.insert(settings->aux.begin(), settings->aux.end());
      }
    }
    // The stages come first, so that a cell finds the one that trains as it does.
    std::set<std::size_t> known_stages;
    std::vector<std::vector<PlannedCell>> stages(grid.size());
    for (std::size_t i = 0; i < grid.size(); ++i) {
      for (const Variant& variant : stages_to_train(grid[i], job.job.sources, inputs_)) {
        const PlannedCell& stage = stages[i].emplace_back(add_stage(job, variant, stages[i]));
        if (known_stages.insert(stage.run).second) job.stages.push_back(stage);
      }
    }
    token_notes_.clear();  // No table shows a stage.
    for (std::size_t i = 0; i < grid.size(); ++i) {
      const Cell& cell = grid[i];
      PlannedCell planned = add_run(job, cell.axes, cell.settings, cell.links, stages[i]);
      for (const Variant& candidate : cell.candidates) {
        const PlannedCell other = add_run(job, cell.axes, candidate.settings, candidate.links, stages[i]);
        if (other.roles != planned.roles || other.model != planned.model) {
          throw InputError(
              "{}: the candidates of tune differ in their model or in the sets that they train on or score. Put that "
              "under sweep.",
              job.job.tune.front().origin);
        }
        planned.candidates.push_back(other.run);
        planned.settings.push_back(other.settings.front());
      }
      job.cells.push_back(std::move(planned));
    }
    add_token_notes(job);
    refuse_empty_groups(grid, job.datasets, *job.features);
    for (const auto& [collection, absent] : job.job.sources.absent)
      inputs_.remark(
          job.job.file,
          std::format("of {}, these are not at hand, and are left out: {}. `sweepmap fetch` gets them, or says how to.",
                      collection, join(absent)));
    remark_on_idle_axes(job, inputs_);
    remark_on_idle_row_list(grid, inputs_);
    for (const TableNote& note : inputs_.take_notes()) job.remarks.try_emplace(note);
  }

 private:
  void add_token_notes(PlannedJob& job) const {
    for (const auto& [note, ids] : token_notes_) {
      const auto has_note = [&](std::size_t run) { return ids.contains(plan_.runs[run].id); };
      std::vector<bool> is_marked;
      is_marked.reserve(job.cells.size());
      for (const PlannedCell& cell : job.cells)
        is_marked.push_back(has_note(cell.run) || std::ranges::any_of(cell.candidates, has_note));
      job.remarks[{note.dataset, note.text + where_marked(job, is_marked) + "."}] = ids;
    }
  }

  PlannedCell add_stage(PlannedJob& job, const Variant& variant, const std::vector<PlannedCell>& earlier) {
    try {
      PlannedCell cell = add_run(job, variant.axes, variant.settings, variant.links, earlier);
      cell.stage = variant.stage;
      if (variant.settings.is_read) read_stages_.emplace(training_id(plan_.runs[cell.run].spec), cell.run);
      return cell;
    } catch (const InputError& error) {
      throw InputError(
          "{} This is in stage '{}'. A stage takes its other settings from run and the axes. To keep a set from it, "
          "write dev: none or eval: none there.",
          error.what(), variant.stage);
    }
  }

  // A stage that is read may record more than the job asks for. That is no reason to train it twice.
  [[nodiscard]] const PlannedRun* stage_that_covers(const RunSpec& spec) const {
    const auto found = read_stages_.empty() ? read_stages_.end() : read_stages_.find(training_id(spec));
    if (found == read_stages_.end()) return nullptr;
    const PlannedRun& stage = plan_.runs[found->second];
    const auto is_covered = [&](const RecordedSet& wanted) {
      return std::ranges::any_of(stage.spec.record, [&](const RecordedSet& set) { return set.covers(wanted); });
    };
    return std::ranges::all_of(spec.record, is_covered) ? &stage : nullptr;
  }

  PlannedCell add_run(PlannedJob& job, const Json& axes, const Settings& settings, const StageLinks& links,
                      const std::vector<PlannedCell>& stages) {
    PlannedCell cell{axes, resolve_roles(settings), settings.model};
    check_multitask_names(settings, job, trained_);
    RunContext context{job.job.sources, inputs_, rows_, methods_, *job.features, detects_foreign_sets(job.job.report)};
    for (const auto& [key, stage] : links) context.stages[key] = {&plan_.runs[stages[stage].run], stages[stage].dev};
    PlannedRun run = resolve_run(settings, cell.roles, context);
    std::erase_if(cell.roles.eval, [&](const std::string& name) { return has(run.unfit_sets, name); });
    cell.roles.foreign = run.foreign_sets;
    const std::vector<TableNote> notes = check_tokens(settings, cell.roles, axes, run, job.job.sources, inputs_);
    for (const auto& [key, stage] : links) run.stages[key] = stages[stage].run;
    check_for_leaks(settings, cell.roles, run, plan_.runs, job.job.sources, inputs_);
    cell.dev = run.options.dev;
    Settings as_run = settings;  // A run that only scores takes these two from its checkpoint.
    as_run.max_length = run.spec.max_length;
    as_run.input = run.spec.input;
    cell.settings = {json_text(chosen_values(as_run))};
    if (const PlannedRun* stage = stage_that_covers(run.spec)) run.id = stage->id;
    for (const TableNote& note : inputs_.take_notes()) job.remarks[note].insert(run.id);
    for (const TableNote& note : notes) token_notes_[note].insert(run.id);
    const auto [entry, is_new] = index_of_id_.emplace(run.id, plan_.runs.size());
    cell.run = entry->second;
    if (!is_new) {
      share_run(plan_.runs[cell.run], run, settings);
      return cell;
    }
    if (const auto stage = run.start(); stage && run.spec.start)
      plan_.runs[*stage].options.keep.add(weights_for(*run.spec.start, plan_.runs[*stage]));
    plan_.costs.push_back(estimate_cost(run, inputs_));
    plan_.runs.push_back(std::move(run));
    return cell;
  }

  Plan& plan_;
  Inputs& inputs_;
  MethodInputs methods_;
  RowResolver rows_;
  std::map<std::string, std::size_t> read_stages_;  // By training_id.
  std::map<std::string, std::size_t> index_of_id_;
  std::set<std::string> trained_;                           // By the job at hand.
  std::map<TableNote, std::set<std::string>> token_notes_;  // Of that job, each with the ids of its runs.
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
