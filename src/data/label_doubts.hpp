// Labels that may not be the classes that they seem. Each is refused until the job's `labels` says what it is.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/formats/table.hpp"

namespace sweepmap {

// The label that PyTorch's losses ignore.
constexpr double ignored_label = -100;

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

// The lowest and highest numbers of a column that a threshold cuts. A total or a code for no label is among them.
class ExtremeScores {
 public:
  void add(double score, std::size_t row, const TableReader& table);
  [[nodiscard]] std::optional<SeenLabel> find_doubtful(double threshold, std::size_t rows) const;

 private:
  std::map<double, SeenLabel> scores_;
  SeenLabel ignored_;
};

}  // namespace sweepmap
