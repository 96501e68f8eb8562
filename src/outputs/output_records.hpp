// Finds the id, the logits or the prediction, and the gold label in records, whatever kind of file they came from.
#pragma once

#include "common/json.hpp"
#include "outputs/output_file.hpp"

namespace sweepmap {

class OutputRecords {
 public:
  explicit OutputRecords(const fs::path& path) : file_{.path = path} {}

  // A label, a list of scores, or an object of fields: of the same kind as the first. Numbers may be text.
  void add(const Json& record, const std::string& where);
  OutputFile finish();

 private:
  void find_fields(const Json& record, const std::string& where);
  void find_score_columns(const std::vector<std::string>& names);
  void add_scores(const Json& scores, const std::string& where);

  OutputFile file_;
  Json::value_t kind_ = Json::value_t::null;
  std::string row_, gold_, predicted_, scores_;
  std::vector<std::string> score_columns_;
};

// The index of a data frame, which holds row numbers unless its author set another.
bool names_frame_index(std::string_view name);

// As the heading of a column.
bool names_predictions(std::string_view name);

// The numbers of "0.1, 2", "0.1 2" or "[0.1 2]", as text.
std::vector<std::string> split_numbers(std::string_view text);
// Also nan and inf.
std::optional<double> parse_score(std::string_view text);

}  // namespace sweepmap
