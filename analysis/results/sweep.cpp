#include "analysis/results/sweep.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/json.hpp"
#include "common/strings.hpp"
#include "store/irregularity.hpp"
#include "store/staleness.hpp"

namespace sweepmap::analysis {
namespace {

Words names_in(const Json& roles, const char* role) {
  const Json value = roles.value(role, Json());
  if (value.is_null()) return {};
  return value.is_array() ? value.get<Words>() : Words{value.get<std::string>()};
}

}  // namespace

Sweep::Sweep(const fs::path& results)
    : file_(results), dataset_names_(file_.dataset_names()), remarks_(file_.remarks()) {
  Words axes_of_stages;
  for (const std::string& text : file_.stages()) {
    const Cell stage = read_cell(text, runs_of_stages_, axes_of_stages);
    stages_.emplace(stage.run->id, stage);
  }
  for (const std::string& text : file_.cells()) cells_.push_back(read_cell(text, runs_, axes_));
  for (Cell& cell : cells_) {
    for (const std::string& axis : axes_) cell.axes.emplace(axis, "none");
    for (const auto& [name, epochs] : cell.run->epochs_of_set) {
      if (name != cell.train && name != cell.dev && !has(cell.aux, name)) add_once(cell.eval, name);
    }
  }
  if (file_.is_linked()) find_stale_runs();
}

Cell Sweep::read_cell(const std::string& text, std::map<std::string, Run>& runs, Words& axes) {
  try {
    const Json stored = Json::parse(text);
    const Json roles = stored.value("roles", Json::object());
    Cell cell{.run = &add_run(stored.at("run"), runs),
              .train = join(names_in(roles, "train")),
              .dev = join(names_in(roles, "dev")),
              .eval = names_in(roles, "eval"),
              .aux = names_in(roles, "aux"),
              .added = roles.value("added", ""),
              .groups = parse_groups(stored.value("groups", "")),
              .selects_by_group = stored.value("select_by", "") == "worst_group_accuracy"};
    for (const auto& [key, id] : stored.value("builds_on", StageIds())) {
      if (stages_.contains(id)) cell.stages[key] = &stages_.at(id);
    }
    for (const auto& [axis, value] : stored.at("axes").items()) {
      add_once(axes, axis);
      cell.axes[axis] = plain_text(value);
    }
    return cell;
  } catch (const Json::exception& error) {
    throw InputError("{}: a cell must be a JSON object of axes, run and roles, but one is {} ({}).",
                     file_.path().string(), text, error.what());
  }
}

// Another job may have trained a run again since this file was written.
void Sweep::find_stale_runs() {
  StaleRuns stale({fs::canonical(file_.path()).parent_path().parent_path()});
  const auto add = [&](const Cell& cell) {
    for (const auto& [key, stage] : cell.stages) stale.stages[cell.run->id][key] = stage->run->id;
    for (const std::string& id : cell.run->scored_by) stale.stages[id]["start_from"] = cell.run->id;
  };
  for (const auto& [id, stage] : stages_) add(stage);
  std::ranges::for_each(cells_, add);
  for (auto& [id, run] : runs_) {
    if (stale.contains(id)) {
      run.staleness = stale_shortcoming;
    } else if (std::ranges::any_of(run.scored_by,
                                   [&](const std::string& scoring) { return stale.contains(scoring); })) {
      run.staleness = "trained again after its added sets were scored, which the job's next run mends";
    }
    if (!run.staleness.empty()) run.irregularity += (run.irregularity.empty() ? "" : " and ") + run.staleness;
  }
}

const Run& Sweep::add_run(const std::string& id, std::map<std::string, Run>& runs) {
  const auto [entry, is_new] = runs.try_emplace(id, Run{.id = id, .status = "missing"});
  Run& run = entry->second;
  const std::optional<StoredRun> stored = is_new ? file_.run(id) : std::nullopt;
  if (!stored) return run;
  if (!has({"pending", "running", "done", "failed"}, stored->status)) {
    throw InputError("{}: the status of run {} is '{}', and must be pending, running, done or failed.",
                     file_.path().string(), id, stored->status);
  }
  run = {.id = id,
         .status = stored->status,
         .spec = stored->spec,
         .provenance = stored->provenance,
         .epochs = stored->epochs};
  const Json provenance = Json::parse(run.provenance, nullptr, false);
  run.device = device_kind(provenance);
  run.irregularity = irregularity_in(provenance);
  run.split_sets = stored->split_sets;
  if (provenance.contains("engine_revision")) run.engine_revision = plain_text(provenance["engine_revision"]);
  if (provenance.contains("precision") && !Json::parse(stored->spec, nullptr, false).contains("precision")) {
    run.unasked_precision = plain_text(provenance["precision"]);
  }
  run.steps = stored->steps;
  run.scored_by = stored->scored_by;
  run.moments.assign(run.epochs.begin(), run.epochs.end());
  for (const auto& [moment, steps] : run.steps) {
    if (moment.is_within_epoch()) run.moments.push_back(moment);
  }
  std::ranges::sort(run.moments);
  for (const Moment moment : run.moments) {
    for (const std::string& name : file_.recorded_sets(id, moment)) {
      run.moments_of_set[name].push_back(moment);
      if (!moment.is_within_epoch()) run.epochs_of_set[name].push_back(moment.epoch);
    }
  }
  return run;
}

Examples& Sweep::examples(const std::string& dataset) {
  return examples_.try_emplace(dataset, file_, dataset).first->second;
}

std::vector<const Cell*> Sweep::cells_of(const Item& item) const {
  std::vector<const Cell*> kept;
  for (const Cell& cell : cells_) {
    const bool is_wanted = std::ranges::all_of(item.where, [&](const auto& condition) {
      const auto value = cell.axes.find(condition.first);
      return value == cell.axes.end() ||
             std::ranges::any_of(condition.second, [&](auto& wanted) { return same_value(wanted, value->second); });
    });
    if (is_wanted) kept.push_back(&cell);
  }
  return kept;
}

std::vector<SetInRole> Sweep::sets_of(const Cell& cell, const Words& references) const {
  std::vector<SetInRole> sets;
  const auto add = [&](const std::string& name, bool is_for_scoring) {
    const auto is_twin = [&](const SetInRole& set) { return set.name == name && set.is_for_scoring == is_for_scoring; };
    if (!name.empty() && std::ranges::none_of(sets, is_twin)) sets.push_back({name, is_for_scoring});
  };
  const auto add_role = [&](const std::string& role) {
    for (const SetInRole& set : sets_in_role(cell, role)) add(set.name, set.is_for_scoring);
  };
  for (const std::string& reference : references) {
    const std::string role = reference.substr(0, reference.find(':'));
    if (role != reference && !has(dataset_names_, reference)) {
      for (const SetInRole& set : sets_in_role(cell, role)) {
        if (reference == role + ":" + set.name) add(set.name, set.is_for_scoring);
      }
    } else if (!sets_in_role(cell, reference).empty() || !has(dataset_names_, reference)) {
      add_role(reference);
    } else if (reference == cell.train || reference == cell.dev || has(cell.eval, reference)) {
      add(reference, reference == cell.dev || has(cell.eval, reference));
    }
  }
  if (references.empty()) {
    add_role("dev");
    add_role("eval");
    if (sets.empty()) add(cell.train, true);
  }
  return sets;
}

bool Sweep::is_same_set(const std::string& name, const std::string& other) {
  if (name == other || !has(dataset_names_, name) || !has(dataset_names_, other)) return name == other;
  const Examples& one = examples(name);
  return !one.sha256().empty() && one.sha256() == examples(other).sha256() && one.size() == examples(other).size();
}

std::vector<RowPart> Sweep::parts(const Run& run, const std::string& dataset) {
  const std::size_t rows = examples(dataset).size();
  // Release 0.1.0 listed the rows only under the name by which the set was trained on.
  const auto split =
      std::ranges::find_if(run.split_sets, [&](const std::string& name) { return is_same_set(name, dataset); });
  const std::string& listed = split == run.split_sets.end() ? dataset : *split;
  std::vector<RowPart> parts;
  for (const auto& [kind, part] :
       {std::pair{"trained", RowPart::all}, {"removed", RowPart::removed}, {"held_out", RowPart::held_out}}) {
    const std::optional<Rows> list = file_.row_list(run.id, kind, listed, rows);
    if (!list) continue;
    parts.resize(rows, part == RowPart::all ? RowPart::unused : RowPart::all);
    for (const std::int32_t row : *list) parts[row] = part;
  }
  return parts;
}

std::vector<SetInRole> sets_in_role(const Cell& cell, const std::string& role) {
  std::vector<SetInRole> sets;
  if (role == "train" && !cell.train.empty()) sets.push_back({cell.train, false});
  if (role == "dev" && !cell.dev.empty()) sets.push_back({cell.dev, true});
  for (const std::string& name : role == "eval" ? cell.eval : Words()) sets.push_back({name, true});
  return sets;
}

std::string describe(const Coordinates& at, const Words& dimensions) {
  Words parts;
  for (const std::string& dimension : dimensions) {
    if (at.contains(dimension)) parts.push_back(dimension + "=" + at.at(dimension));
  }
  return join(parts);
}

}  // namespace sweepmap::analysis
