// Whether a run still rests on the weights and logits that it read. Its provenance has their checksums, and so has the
// state of the run that it read them from.
#pragma once

#include "store/run_state.hpp"

namespace sweepmap {

// The ids of the stages that a run builds on, by the key of the setting that names each.
using StageIds = std::map<std::string, std::string>;

// As it found them when it trained.
StageIds stages_of(const RunState& state);

// Whether two starts of a run read the same weights and logits.
bool rests_on_the_same(const Json& provenance, const Json& other);

// Whether the stage that the setting names has been trained again, to other numbers.
bool is_stale(const RunState& state, const std::string& key, const RunState& stage);

// The same for finished runs of a folder, anywhere under them.
class StaleRuns {
 public:
  explicit StaleRuns(OutputFolder out) : out_(std::move(out)) {}

  bool contains(const std::string& id);

  std::map<std::string, StageIds> stages;  // By run, as the job has them.

 private:
  OutputFolder out_;
  std::map<std::string, bool> known_;
};

constexpr const char* stale_shortcoming = "built on a stage that has since been trained again";

// What a job's results say of runs that --redo would replace.
std::string remark_on_shortcoming(const std::string& shortcoming);

}  // namespace sweepmap
