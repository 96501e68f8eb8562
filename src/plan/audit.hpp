// What a plan's data holds that its author should know before spending GPU hours on it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace sweepmap {

struct DatasetAudit {
  std::string name;
  std::size_t rows = 0, unlabelled = 0, skipped = 0;
  std::map<std::string, std::size_t> labels;
  std::optional<std::size_t> minority;           // Of pairs with a positive label.
  std::map<std::string, std::size_t> truncated;  // By "model at length".
};

// Where a removal by overlap ends among rows of equal overlap, only their order in the file decides.
struct TieAudit {
  std::string dataset;
  std::size_t removed = 0;
  double overlap = 0;
  std::size_t tied = 0, tied_removed = 0;
};

// The rows of a scored set whose texts are also a row of a training set.
struct SharedPairs {
  std::string trained, scored;
  std::size_t rows = 0;
};

// Among the rows that are left to train on before a method picks or balances any.
struct GroupAudit {
  std::string dataset;
  std::size_t rows = 0;
  std::map<std::string, std::size_t> sizes;
};

struct Audit {
  std::vector<DatasetAudit> datasets;
  std::vector<GroupAudit> groups;
  std::vector<TieAudit> ties;
  std::vector<SharedPairs> shared_pairs;
};

DatasetAudit audit_dataset(const std::string& name, LoadedDataset& dataset);
// Passes over whatever is missing.
Audit audit_plan(const Plan& plan);

void to_json(Json& json, const DatasetAudit& audit);
void to_json(Json& json, const Audit& audit);

}  // namespace sweepmap
