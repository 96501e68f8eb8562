#include "data/label_doubts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/column_values.hpp"
#include "data/labels.hpp"
#include "data/missing_values.hpp"

namespace sweepmap {
namespace {

bool is_number(const std::string& name) { return parse_number(name).has_value(); }
double size_of(const SeenLabel& label) { return std::abs(parse_number(label.name).value_or(0)); }

// It stands alone at an end of the file, and is the sum of the other labels or far above them.
const SeenLabel* find_total(const std::vector<SeenLabel>& labels, std::size_t rows) {
  constexpr std::size_t most_summary_rows = 3;
  const auto may_be_total = [&](const SeenLabel& label) {
    return label.rows == 1 && is_number(label.name) &&
           (label.first_row == 0 || label.first_row + most_summary_rows >= rows);
  };
  double largest = 0;
  double sum = 0;
  std::size_t classes = 0;
  for (const SeenLabel& label : labels) {
    sum += parse_number(label.name).value_or(0) * static_cast<double>(label.rows);
    if (may_be_total(label)) continue;
    largest = std::max(largest, size_of(label));
    ++classes;
  }
  if (classes < 2 || rows <= 2 * labels.size()) return nullptr;
  for (const SeenLabel& label : labels) {
    if (!may_be_total(label) || is_all_nines(label.name)) continue;
    if (size_of(label) <= 2 * largest && (size_of(label) <= largest || 2 * size_of(label) != std::abs(sum))) continue;
    return &label;
  }
  return nullptr;
}

// As 999 is among ratings.
bool is_code_among(const SeenLabel& label, const std::vector<SeenLabel>& labels) {
  return is_all_nines(label.name) && labels.size() > 1 && std::ranges::all_of(labels, [&](const SeenLabel& other) {
           return &other == &label || 2 * size_of(other) < size_of(label);
         });
}

Words parts_of(std::string name, std::string_view separators) {
  std::ranges::replace_if(name, [&](char c) { return separators.find(c) != separators.npos; }, '\n');
  Words parts;
  for (const std::string_view part : split(name, '\n')) {
    if (!trim(part).empty()) parts.push_back(label_key(part));
  }
  return parts;
}

// FOOD#PRICES is one class, as long as neither part stands alone or at another place.
void refuse_several_labels(const std::vector<SeenLabel>& labels) {
  constexpr std::string_view separators = "#,;|\n";
  std::map<std::string, std::size_t> place_of_part;
  Words wandering;
  for (const SeenLabel& label : labels) {
    const Words parts = parts_of(label.name, separators);
    if (parts.size() == 1 && parts.front() != label_key(label.name)) continue;  // C#
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::size_t place = parts.size() == 1 ? 0 : i + 1;
      if (place_of_part.try_emplace(parts[i], place).first->second != place) add_once(wandering, parts[i]);
    }
  }
  for (const SeenLabel& label : labels) {
    const Words parts = parts_of(label.name, separators);
    const Words numbers = parts_of(label.name, "#,;|\n []");
    const bool is_list = label.name.find_first_of("[({") == 0 && label.name.find_first_of("'\"") == 1;
    const bool has_several =
        (numbers.size() > 1 && std::ranges::all_of(numbers, is_number)) ||
        (parts.size() > 1 && (is_list || std::ranges::find_first_of(parts, wandering) != parts.end()));
    if (!has_several) continue;
    throw InputError(
        "{}: '{}' looks like several labels in one cell, and sweepmap gives a row one class. Name a column of single "
        "labels with label, or list the classes under labels if each of these is one.",
        label.first_place, label.name);
  }
}

void refuse_mark_for_nothing(const std::vector<SeenLabel>& labels) {
  const bool has_numbers = std::ranges::any_of(labels, is_number, &SeenLabel::name);
  for (const SeenLabel& label : labels) {
    const bool is_word_among_numbers = has_numbers && !is_number(label.name);
    if (!is_word_among_numbers && !is_word_for_nothing(label.name) && !is_code_among(label, labels)) continue;
    throw InputError(
        "{0}: '{1}' may be a class, or mean no label. Under datasets, list the classes with labels, or set labels: "
        "{{\"{1}\": \"-\"}}.",
        label.first_place, label.name);
  }
}

}  // namespace

void refuse_stranger(const std::vector<SeenLabel>& labels) {
  Words known;
  for (const SeenLabel& label : labels) {
    if (is_well_known_label(label.name)) known.push_back(label.name);
  }
  const auto stranger = std::ranges::find_if_not(labels, is_well_known_label, &SeenLabel::name);
  if (stranger == labels.end() || known.size() < 2) return;
  throw InputError("{}: unknown label '{}' among {}. Correct the row, or list the classes under labels{}",
                   stranger->first_place, stranger->name, join(known), did_you_mean(stranger->name, known));
}

void refuse_doubtful_classes(const std::vector<SeenLabel>& labels, std::size_t rows) {
  if (const SeenLabel* total = find_total(labels, rows)) {
    throw InputError(
        "{}: only this row has the label {}, which looks like a total. Delete the row, or list the classes under "
        "labels.",
        total->first_place, total->name);
  }
  refuse_several_labels(labels);
  refuse_mark_for_nothing(labels);
}

void ExtremeScores::add(double score, std::size_t row, const TableReader& table) {
  constexpr std::size_t kept_at_each_end = 5;
  SeenLabel& seen = score == ignored_label ? ignored_ : scores_[score];
  if (seen.rows++ == 0) seen = {number_text(score), table.where(), row, 1};
  if (scores_.size() > 2 * kept_at_each_end) scores_.erase(std::next(scores_.begin(), kept_at_each_end));
}

std::optional<SeenLabel> ExtremeScores::find_doubtful(double threshold, std::size_t rows) const {
  if (scores_.size() < 2) return std::nullopt;
  const auto& [least, lowest] = *scores_.begin();
  // On a scale that reaches so far down, -100 may be a score.
  if (ignored_.rows > 0 && 2 * least <= ignored_label) return ignored_;
  // A lone negative number is surely a score only if the lower class has no other.
  const double second = std::next(scores_.begin())->first;
  if (least < 0 && (least == -1 || is_all_nines(lowest.name)) && second >= 0 && second < threshold) return lowest;
  std::vector<SeenLabel> all;
  all.reserve(scores_.size());
  for (const auto& [score, seen] : scores_) all.push_back(seen);
  if (const SeenLabel* total = find_total(all, rows)) return *total;
  const auto code = std::ranges::find_if(all, [&](const SeenLabel& seen) { return is_code_among(seen, all); });
  return code == all.end() ? std::nullopt : std::optional(*code);
}

}  // namespace sweepmap
