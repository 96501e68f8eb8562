// Which scored rows a run or its stages have trained on, in that set or in another.
// Rows are the same if their `row_key` is.
#pragma once

#include "analysis/results/sweep.hpp"

namespace sweepmap::analysis {

class TrainedRows {
 public:
  explicit TrainedRows(Sweep& sweep) : sweep_(sweep) {}

  struct Count {
    std::size_t trained = 0, scored = 0;
  };
  // Of the labelled rows in that part of the set. `scored` is 0 where the sets have no text in common.
  Count count(const Cell& cell, const std::string& dataset, RowPart part);

 private:
  // For each row of either set, the first row of the scored one that has its texts, or -1.
  struct Twins {
    Rows of_scored, of_trained;
  };
  // Both are empty if there are none.
  const Twins& twins(const std::string& scored, const std::string& trained);

  Sweep& sweep_;
  std::map<std::pair<std::string, std::string>, Twins> twins_;
  std::map<std::tuple<const Run*, std::string, RowPart>, Count> counts_;
};

}  // namespace sweepmap::analysis
