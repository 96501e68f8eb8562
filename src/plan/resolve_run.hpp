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
};

struct PlannedRun {
  std::string id;
  RunSpec spec;
  RunOptions options;
  const LoadedModel* model = nullptr;
  std::map<std::string, LoadedDataset*> datasets;  // By Dataset::sha256.
};

Roles resolve_roles(const Settings& settings);

// Throws InputError if the settings make no run.
PlannedRun resolve_run(const Settings& settings, const Roles& roles, const Sources& sources, Inputs& inputs,
                       RowResolver& rows);

}  // namespace sweepmap
