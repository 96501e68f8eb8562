// Labels are names, and a head meets a dataset by name: never by position.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sweepmap {

struct LabelSet {
  std::vector<std::string> names;
  std::string task = "other";  // nli, paraphrase or other
  std::string positive;        // The label that high overlap suggests; empty if there is none.

  // -1 if there is no such label, in any spelling.
  [[nodiscard]] int index_of(std::string_view name) const;
  [[nodiscard]] int positive_index() const { return positive.empty() ? -1 : index_of(positive); }
};

// Equal for spellings of one label: "Not_Entailment" and "non-entailment".
std::string label_key(std::string_view name);
bool is_well_known_label(std::string_view name);

// Takes task and positive label from well-known names.
LabelSet infer_label_set(std::vector<std::string> names);

// For each of the head's classes, the label of `data` that predicting it means (-1: none, so always wrong).
// Nothing if the head cannot score that data.
std::optional<std::vector<int>> match_classes(const LabelSet& head, const LabelSet& data);

}  // namespace sweepmap
