#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/method_inputs.hpp"
#include "plan/resolve_rows.hpp"

namespace sweepmap {

// Which dataset is what to a cell. Names do not reach its run.
struct Roles {
  std::string train;  // Empty if the run only evaluates.
  std::string dev;    // Empty if the last epoch is to be taken.
  std::vector<std::string> eval;
  std::vector<std::string> aux;
  std::string added;  // Its rows join the target's.
  GroupsSetting groups;
  BinsByFeature bins;
  std::string select_by = "accuracy";
  std::string cluster;
  Words foreign;  // Of `eval`: sets of another task, which can only be told from dev.

  [[nodiscard]] std::vector<std::string> all() const;
  [[nodiscard]] std::vector<std::string> trained() const;
  [[nodiscard]] std::vector<std::string> scored() const;
  bool operator==(const Roles&) const = default;
};

struct PlannedRun {
  std::string id;
  RunSpec spec;
  RunOptions options;
  const LoadedModel* model = nullptr;
  std::map<std::string, LoadedDataset*> datasets;                  // By Dataset::sha256.
  std::map<std::string, std::shared_ptr<const RowValues>> values;  // By their keys.
  // The runs that it builds on, by the key of the setting that names each. They come earlier in the plan.
  std::map<std::string, std::size_t> stages;
  Words unfit_sets;  // Those of a collection that its head cannot score.
  Words foreign_sets;
  bool is_conditional = false;  // It is trained only if `tune` chooses it.

  // If a finished run that trained alike stands for it, it has that run's id, and this is that run's spec. Its own spec
  // records only what both do, and the other sets are scored by runs that start from its kept weights.
  std::optional<Json> reused_spec;
  std::vector<std::size_t> scored_later;
  bool scores_its_stage = false;  // It is one of those.
  // If such a run is there but will not do: its id, and those of the runs that scored its weights.
  std::vector<std::string> forerunners;

  // The run that it starts from.
  [[nodiscard]] std::optional<std::size_t> start() const {
    return stages.contains("start_from") ? std::optional(stages.at("start_from")) : std::nullopt;
  }
  // Returns their key.
  const std::string& use(const KeyedValues& keyed) {
    if (keyed.values) values.emplace(keyed.key, keyed.values);
    return keyed.key;
  }
};

struct PlannedStage {
  const PlannedRun* run;
  std::string dev;  // Its own dev key, which a run that it shares need not have.
};

struct RunContext {
  const Sources& sources;
  Inputs& inputs;
  RowResolver& rows;
  MethodInputs& methods;
  JobFeatures& features;
  bool detects_foreign_sets;                   // The job's report has a metric that needs no labels.
  std::map<std::string, PlannedStage> stages;  // By the key of the setting that names each.
};

Roles resolve_roles(const Settings& settings);

// With the task and the positive label of the set that it learns.
LabelSet labels_of_head(const PlannedRun& run, int index);

// Throws InputError if the settings make no run.
PlannedRun resolve_run(const Settings& given, const Roles& roles, const RunContext& context);

}  // namespace sweepmap
