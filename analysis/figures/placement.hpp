// Where a summary's dimensions go in a figure whose x and y are both values: to panels, or together to the colour.
#pragma once

#include "analysis/scores/summary.hpp"

namespace sweepmap::analysis {

class Placement {
 public:
  // `split` get panels, beside the item's own. `merged` are told apart by nothing.
  Placement(const Summary& summary, const Item& item, const Words& split, const Words& merged = {});

  // "bert-base, lr 2e-05"
  [[nodiscard]] std::string text(const Entry& entry, const Words& dimensions) const;
  // One for each distinct caveat of the entries.
  [[nodiscard]] Words remarks() const;

  Words panels, colors, unplaced;

 private:
  const Summary& summary_;
  const Item& item_;
};

}  // namespace sweepmap::analysis
