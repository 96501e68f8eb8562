#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "data/formats/table.hpp"
#include "data/label_doubts.hpp"

namespace sweepmap {

// Turns a column of labels as written into names, and settles the dataset's task.
class LabelReader {
 public:
  static constexpr std::size_t most_labels = 1000;

  // With `has_class_names`, the file itself says that its labels are classes, whatever they look like.
  LabelReader(const DatasetSource& source, std::string column, bool has_class_names, bool has_nli_columns);

  void add(std::string_view field, const TableReader& table);
  // Fills `label` and `labels`.
  void finish(Dataset& dataset);
  // "toxic where toxicity is at least 0.5, and else fine". Empty without a threshold.
  [[nodiscard]] std::string describe_threshold() const;

 private:
  int index_of_new_spelling(std::string_view field, const TableReader& table);
  int index_of_name(const std::string& name);
  [[noreturn]] void refuse_unlisted(const std::string& name, const TableReader& table) const;
  int index_by_threshold(std::string_view field, const TableReader& table);
  void refuse_doubtful_score(double threshold) const;
  void refuse_doubtful_minus_one(const std::string& task) const;
  [[nodiscard]] LabelSet settle_task() const;

  const DatasetSource& source_;
  std::string column_;
  bool has_class_names_, has_nli_columns_;
  bool lists_classes_ = false;  // Whether the source does.
  LabelSet seen_;
  std::vector<SeenLabel> places_;  // Of each of those names, unless the source lists them.
  ExtremeScores scores_;
  std::string first_minus_one_;
  std::size_t minus_ones_ = 0;  // Rows with a -1 that nothing explains.
  std::map<std::string, int, std::less<>> index_of_spelling_;
  std::vector<std::int32_t> rows_;
};

}  // namespace sweepmap
