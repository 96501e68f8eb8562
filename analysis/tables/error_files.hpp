// An `errors` entry as tables, as CSV files, and as the rows that the page searches.
#pragma once

#include "analysis/scores/errors.hpp"
#include "analysis/tables/table.hpp"
#include "common/json.hpp"

namespace sweepmap::analysis {

class ErrorFiles {
 public:
  // `errors` has at least one.
  ErrorFiles(Sweep& sweep, const Summary& summary, const Item& item, std::vector<EntryErrors> errors);

  // How many rows each list has.
  [[nodiscard]] Table counts() const;
  [[nodiscard]] Table confusion() const;
  [[nodiscard]] std::string confusion_csv() const;
  void write_rows_csv(const fs::path& path) const;
  // `rows` has each row's texts once, and `lists` refer to them. errors.js reads it.
  [[nodiscard]] Json for_page() const;

 private:
  [[nodiscard]] const Dataset& data_of(const EntryErrors& errors) const;
  [[nodiscard]] Table start_table(const std::string& name, const std::string& title) const;
  [[nodiscard]] std::vector<TableCell> labels_of(const EntryErrors& errors) const;
  [[nodiscard]] Words coordinates_of(const EntryErrors& errors) const;

  Sweep& sweep_;
  const Summary& summary_;
  const Item& item_;
  std::vector<EntryErrors> errors_;
  Words dimensions_, shown_, unplaced_;  // All but the metric; those that have a column in a table; the rest.
};

}  // namespace sweepmap::analysis
