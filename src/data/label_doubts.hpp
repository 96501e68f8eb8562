// Labels that may not be the classes that they seem. Each is refused until the job's `labels` says what it is.
#pragma once

#include <string>
#include <vector>

namespace sweepmap {

struct SeenLabel {
  std::string name;
  std::string first_place;  // "train.tsv:12"
  std::size_t first_row = 0;
  std::size_t rows = 0;
};

// Among well-known labels, another is more likely a slip than a class.
void refuse_stranger(const std::vector<SeenLabel>& labels);
// A spreadsheet's total, several labels in a cell, and a mark for no label. `rows` is the size of the set.
void refuse_doubtful_classes(const std::vector<SeenLabel>& labels, std::size_t rows);

}  // namespace sweepmap
