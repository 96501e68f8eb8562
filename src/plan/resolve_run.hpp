#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/resolve_rows.hpp"

namespace sweepmap {

// Which dataset is what to a cell. Names do not reach its run.
struct Roles {
  std::string train;  // Empty if the run only evaluates.
  std::string dev;    // Empty if the last epoch is to be taken.
  std::vector<std::string> eval;
  std::vector<std::string> aux;

  [[nodiscard]] std::vector<std::string> trained() const;
  [[nodiscard]] std::vector<std::string> scored() const;
  bool operator==(const Roles&) const = default;
};

struct PlannedRun {
  std::string id;
  RunSpec spec;
  RunOptions options;
  const LoadedModel* model = nullptr;
  std::map<std::string, LoadedDataset*> datasets;  // By Dataset::sha256.
  std::optional<std::size_t> stage;                // The run that it starts from, which comes earlier in the plan.
  bool is_conditional = false;                     // It is trained only if `tune` chooses it.

  // If a finished run that trained alike stands for it, it has that run's id, and this is that run's spec. Its own spec
  // records only what both do, and the other sets are scored by runs that start from its kept weights.
  std::optional<Json> reused_spec;
  std::vector<std::size_t> scored_later;
  bool scores_its_stage = false;  // It is one of those.
  // If such a run is there but will not do: its id, and those of the runs that scored its weights.
  std::vector<std::string> forerunners;
};

Roles resolve_roles(const Settings& settings);

// Throws InputError if the settings make no run. `stage` is the run that their start_from names, if any.
PlannedRun resolve_run(const Settings& settings, const Roles& roles, const Sources& sources, Inputs& inputs,
                       RowResolver& rows, const PlannedRun* stage = nullptr);

}  // namespace sweepmap
