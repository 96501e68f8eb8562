// Where a file's records meet a dataset's rows, and its classes the dataset's labels. Neither is guessed.
#pragma once

#include "common/words.hpp"
#include "outputs/output_file.hpp"
#include "store/results_reader.hpp"

namespace sweepmap {

enum class MatchBy { whatever_fits, id, row, order };

// By its word, or "".
MatchBy way_to_match(const std::string& word);

struct MatchRules {
  std::string name;  // The dataset's.
  const Dataset* data = nullptr;
  const LabelSet* trained_on = nullptr;
  Words classes;  // The order of unnamed scores, and what numbered labels mean.
  MatchBy by = MatchBy::whatever_fits;
  bool may_be_coarser = false;  // One class may stand for several labels, as it may in a bias model.
  bool may_be_foreign = false;  // The set may be of another task, if the classes are those of `trained_on`.
};

struct Matched {
  StoredOutputs outputs;
  Rows rows;                // Those that the file has, ascending.
  std::string how;          // What the rows were matched by.
  std::string wrong_order;  // A sign that the classes are in one.
  Words remarks;
  bool were_probabilities = false;
  bool has_zero_probability = false;
  bool is_foreign = false;
  std::size_t without_value = 0;
};

// Throws InputError.
Matched match_outputs(const OutputFile& file, const MatchRules& rules);

// For a dataset without texts: adds the ids that it lacks so far, with the file's own gold labels.
void add_own_rows(const OutputFile& file, const Words& classes, Dataset& data);

}  // namespace sweepmap
