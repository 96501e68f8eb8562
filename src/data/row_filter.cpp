#include "data/row_filter.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/column_names.hpp"
#include "data/column_values.hpp"

namespace sweepmap {

RowFilter::RowFilter(const TableReader& table, const DatasetSource& source, const ColumnRoles& roles)
    : source_(source) {
  for (const auto& [name, values] : source.where) {
    Condition& condition = conditions_.emplace_back(name, find_plain_column(table, name, "where"));
    for (const std::string& value : values) add_once(condition.wanted, plain_value(value));
    condition.found.resize(condition.wanted.size());
    condition.is_found.resize(condition.wanted.size());
  }
  const std::size_t answers = std::ranges::find(table.header(), "answer", column_key) - table.header().begin();
  if (answers < table.header().size() && !roles.has(answers) &&
      std::ranges::count(conditions_, answers, &Condition::column) == 0) {
    answers_ = answers;
  }
}

// Case may differ from the job's, as in dev and Dev, if the file has one spelling.
bool RowFilter::Condition::judge(std::string_view cell, const TableReader& table) {
  const std::string value = plain_value(cell);
  auto match = std::ranges::find(wanted, value);
  if (match == wanted.end()) match = std::ranges::find(wanted, without_case(value), without_case);
  if (match == wanted.end()) return false;
  const std::size_t place = match - wanted.begin();
  if (is_found[place] && found[place] != value) {
    throw InputError(
        "{}: column '{}' has '{}' and '{}', which differ only in case. Spell them alike, or list both "
        "under where.",
        table.where(), name, found[place], value);
  }
  found[place] = value;
  return is_found[place] = true;
}

void RowFilter::watch_answer(std::string_view answer, const TableReader& table) {
  if (answer == "reject" || answer == "ignore") {
    if (first_rejection_.empty()) first_rejection_ = std::format("{}: answer is '{}'", table.where(), answer);
  } else if (answer != "accept" && !answer.empty()) {
    answers_.reset();
  }
}

bool RowFilter::keeps(const std::vector<std::string_view>& fields, const TableReader& table) {
  constexpr std::size_t most_remembered = 10'000;
  bool is_kept = true;
  for (Condition& condition : conditions_) {
    const std::string_view cell = fields[condition.column];
    const auto known = condition.verdicts.find(cell);
    const bool holds = known == condition.verdicts.end() ? condition.judge(cell, table) : known->second;
    if (known == condition.verdicts.end() && condition.verdicts.size() < most_remembered)
      condition.verdicts.emplace(cell, holds);
    is_kept = is_kept && holds;
  }
  if (is_kept && answers_) watch_answer(fields[*answers_], table);
  return is_kept;
}

void RowFilter::finish(const std::string& file) const {
  for (const Condition& condition : conditions_) {
    const auto absent = std::ranges::find(condition.is_found, false);
    if (absent == condition.is_found.end() || condition.verdicts.empty()) continue;
    Words values;
    for (const auto& [cell, holds] : condition.verdicts) values.push_back("'" + cell.substr(0, 60) + "'");
    throw InputError("{}: where asks for {}: '{}', but no row of {} has that. Write one of {}.", source_.origin,
                     condition.name, condition.wanted[absent - condition.is_found.begin()], file,
                     join_some(values, 20, ", "));
  }
  if (!answers_ || first_rejection_.empty()) return;
  throw InputError(
      "{}, as Prodigy marks a label that was not confirmed. Under datasets, say which rows count, as in where: "
      "{{answer: accept}}.",
      first_rejection_);
}

std::string RowFilter::describe() const {
  Words parts;
  for (const Condition& condition : conditions_) {
    Words values = condition.wanted;
    std::ranges::replace(values, "", "empty");
    parts.push_back(condition.name + " is " + join_some(values, 10, " or "));
  }
  return join(parts, " and ");
}

}  // namespace sweepmap
