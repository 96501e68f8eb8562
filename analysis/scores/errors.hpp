// The rows behind an accuracy: what the runs of each entry get wrong, also against their baseline.
#pragma once

#include "analysis/scores/summary.hpp"

namespace sweepmap::analysis {

struct WrongRow {
  std::int32_t row = 0;
  std::int32_t prediction = 0;  // The commonest wrong one: of a mended row, the baseline's. It may be `no_label`.
  int wrong = 0, runs = 0;      // Of the runs that scored the row.
  int baseline_wrong = 0, baseline_runs = 0;
};

// A row is mended if most runs of the baseline get it wrong and most of the entry's get it right; broken is the
// reverse.
inline const Words error_lists{"always_wrong", "mended", "broken"};

struct EntryErrors {
  const Entry* entry;
  std::vector<std::vector<double>> confusion;  // [gold][predicted + 1]: the mean count of a run.
  std::array<std::vector<WrongRow>, 3> lists;  // As `error_lists` names them.
  bool has_baseline = false;
};

// Of each entry that has a counted run.
std::vector<EntryErrors> find_errors(Sweep& sweep, Scores& scores, const Summary& summary);

}  // namespace sweepmap::analysis
