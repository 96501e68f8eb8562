#pragma once

#include <map>
#include <string>
#include <vector>

#include "job/names.hpp"
#include "plan/inputs.hpp"
#include "settings/settings.hpp"
#include "spec/spec.hpp"

namespace sweepmap {

// The note on two sets that `meet_only_by_numbers`.
std::string matched_by_numbers(const std::string& owner, const std::string& name, const LabelSet& labels);

// Which head trains on each set and which scores each. Head 0 is the target's.
class Heads {
 public:
  Heads(const Settings& settings, const Sources& sources, Inputs& inputs)
      : settings_(settings), sources_(sources), inputs_(inputs) {}

  // Fills `head` and `class_of_label` of the sets, whose names are `trained`.
  void assign(const std::vector<std::string>& trained, std::vector<TrainingSet>& sets);
  void add_checkpoint(LabelSet classes);

  // The target's, unless the job says otherwise or only an auxiliary set's own head can score it.
  [[nodiscard]] int for_scoring(const std::string& name) const;
  [[nodiscard]] bool can_score(const std::string& name) const { return can_score(meant_for(name), name); }
  [[nodiscard]] std::vector<std::vector<std::string>> classes() const;

 private:
  struct Head {
    std::string owner;
    LabelSet classes;
    bool is_unknown;  // Its dataset or checkpoint is missing.
  };

  [[nodiscard]] const LoadedDataset& dataset(const std::string& name) const;
  [[nodiscard]] bool can_score(int head, const std::string& name) const;
  [[nodiscard]] int meant_for(const std::string& name) const;
  [[nodiscard]] int told_head(const std::string& name) const;
  [[nodiscard]] std::vector<int> class_of_each_label(const Head& head, const std::string& name) const;

  const Settings& settings_;
  const Sources& sources_;
  Inputs& inputs_;
  std::vector<Head> heads_;
  std::map<std::string, int> head_of_set_;
};

}  // namespace sweepmap
