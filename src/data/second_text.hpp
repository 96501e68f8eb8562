// A column `text` alone suggests single sentences, but its partner may have a name that is not well known.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "data/columns.hpp"

namespace sweepmap {

class SecondTextCheck {
 public:
  SecondTextCheck(const TableReader& table, const DatasetSource& source, const ColumnRoles& roles);

  void add(const std::vector<std::string_view>& fields);
  // Refuses a column of sentences, or of words that mostly differ. Remarks on one that varies much for categories.
  [[nodiscard]] Remarks finish(const TableReader& table, const std::string& file) const;

 private:
  static constexpr std::size_t sampled_rows = 1000;

  struct Candidate {
    std::size_t column = 0;
    std::size_t sentences = 0;
    std::set<std::size_t> word_hashes;  // Of the first `sampled_rows`.
  };
  std::size_t text_a_;
  std::size_t rows_ = 0;
  std::vector<Candidate> candidates_;
};

}  // namespace sweepmap
