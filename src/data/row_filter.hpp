// Which rows of a file are a dataset's: those that its `where` names.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "data/columns.hpp"

namespace sweepmap {

class RowFilter {
 public:
  RowFilter(const TableReader& table, const DatasetSource& source, const ColumnRoles& roles);

  bool keeps(const std::vector<std::string_view>& fields, const TableReader& table);
  // Refuses a value that no row has, and rows that their annotator turned down.
  void finish(const std::string& file) const;
  // "split is train and genre is fiction or travel"
  [[nodiscard]] std::string describe() const;

 private:
  struct Condition {
    std::string name;
    std::size_t column = 0;
    Words wanted;
    Words found;  // The file's spelling of each, once it is met.
    std::vector<bool> is_found;
    std::map<std::string, bool, std::less<>> verdicts;  // By the cell as it stands.

    bool judge(std::string_view cell, const TableReader& table);
  };

  void watch_answer(std::string_view answer, const TableReader& table);

  const DatasetSource& source_;
  std::vector<Condition> conditions_;
  std::optional<std::size_t> answers_;  // The column, for as long as it may be Prodigy's.
  std::string first_rejection_;
};

}  // namespace sweepmap
