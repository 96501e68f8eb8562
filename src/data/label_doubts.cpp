#include "data/label_doubts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/labels.hpp"
#include "data/missing_values.hpp"

namespace sweepmap {
namespace {

bool is_number(const std::string& name) { return parse_number(name).has_value(); }
double size_of(const SeenLabel& label) { return std::abs(parse_number(label.name).value_or(0)); }

// It stands alone at an end of the file, and is the sum of the other labels or far above them.
void refuse_total(const std::vector<SeenLabel>& labels, std::size_t rows) {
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
  if (classes < 2 || rows <= 2 * labels.size()) return;
  for (const SeenLabel& label : labels) {
    if (!may_be_total(label) || is_all_nines(label.name)) continue;
    if (size_of(label) <= 2 * largest && (size_of(label) <= largest || 2 * size_of(label) != std::abs(sum))) continue;
    throw InputError(
        "{}: only this row has the label {}, which looks like a total. Delete the row, or list the classes under "
        "labels.",
        label.first_place, label.name);
  }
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
    const bool stands_far_apart = labels.size() > 1 && std::ranges::all_of(labels, [&](const SeenLabel& other) {
                                    return &other == &label || 2 * size_of(other) < size_of(label);
                                  });
    const bool is_word_among_numbers = has_numbers && !is_number(label.name);
    const bool is_code = is_all_nines(label.name) && stands_far_apart;
    if (!is_word_among_numbers && !is_word_for_nothing(label.name) && !is_code) continue;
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
  refuse_total(labels, rows);
  refuse_several_labels(labels);
  refuse_mark_for_nothing(labels);
}

}  // namespace sweepmap
