#include "outputs/evidence.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/column_names.hpp"

namespace sweepmap {
namespace {

using WordSet = std::unordered_set<std::string>;

constexpr std::size_t most_classes_to_permute = 7;
constexpr double least_telling_gain = 0.15;

// Without case, spaces and punctuation, which tokenizers change.
Words bare_texts(Words texts) {
  for (std::string& text : texts) {
    text = lower_case(text);
    std::erase_if(text, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
  }
  return texts;
}

bool names_a_text(const std::string& name) {
  const std::string key = lower_case(name);
  return std::ranges::count(text_a_names, key) + std::ranges::count(text_b_names, key) > 0;
}

}  // namespace

void check_no_other_order(const OutputFile& file, const MatchRules& rules) {
  if (file.others.empty()) return;
  Words numbers(rules.data->size());
  for (std::size_t row = 0; row < numbers.size(); ++row) numbers[row] = std::to_string(row);
  const auto sorted = [](Words words) {
    std::ranges::sort(words);
    return words;
  };
  for (const auto& [name, values] : file.others) {
    if (values == rules.data->id || values == numbers) continue;
    const Words found = sorted(values);
    const bool are_ids = found == sorted(rules.data->id);
    if (!are_ids && found != sorted(numbers)) continue;
    throw InputError("{}: '{}' holds the {} of {} in another order. Call it {} to match by it, or give --match order.",
                     file.path.string(), name, are_ids ? "ids" : "row numbers", rules.name, are_ids ? "id" : "row");
  }
}

Words check_texts(const OutputFile& file, const Rows& rows, const MatchRules& rules) {
  if (file.others.empty() || rules.data->text_a.empty()) return {};
  const Words first = bare_texts(rules.data->text_a);
  const Words second = bare_texts(rules.data->text_b);
  WordSet known(first.begin(), first.end());
  known.insert(second.begin(), second.end());
  known.erase("");
  Words remarks;
  for (const auto& [name, values] : file.others) {
    const Words texts = bare_texts(values);
    const WordSet distinct(texts.begin(), texts.end());
    const auto found = std::ranges::count_if(distinct, [&](const std::string& text) { return known.contains(text); });
    if (2 * found <= std::ssize(distinct)) {
      if (!names_a_text(name)) continue;
      remarks.push_back(
          std::format("the imported texts under '{}' are not those of {}. Check the dataset.", name, rules.name));
      continue;
    }
    // A label or a genre may happen to be some row's whole text.
    if (!names_a_text(name) && distinct.size() <= rules.data->labels.names.size()) continue;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const bool is_own = texts[i] == first[rows[i]] || (!second.empty() && texts[i] == second[rows[i]]);
      if (is_own || !known.contains(texts[i])) continue;
      throw InputError(
          "{}: record {} is matched to row {} of {}, but its '{}' is another row's. Write the dataset's ids, or keep "
          "its order.",
          file.path.string(), i + 1, rows[i], rules.name, name);
    }
  }
  return remarks;
}

void check_first_number(const OutputFile& file, const Words& classes, const std::vector<int>& chosen, const Rows& rows,
                        const MatchRules& rules) {
  const Dataset& data = *rules.data;
  const Words& numbers = file.ids.empty() ? file.rows : file.ids;
  const auto is_row_number = [](const std::string& text, std::int32_t row) { return parse_number(text) == row; };
  const auto meanings = match_names(classes, data.labels);
  if (!file.gold.empty() || !meanings || std::ranges::min(rows) == 0) return;
  if (!std::ranges::equal(numbers, rows, is_row_number)) return;
  double gain = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const int label = chosen[i] < 0 ? unlabelled : (*meanings)[chosen[i]];
    if (label >= 0) gain += (data.label[rows[i] - 1] == label ? 1 : 0) - (data.label[rows[i]] == label ? 1 : 0);
  }
  const auto count = static_cast<double>(rows.size());
  const bool counts_from_one = std::cmp_equal(std::ranges::max(rows), rows.size());
  if (!counts_from_one && gain / count <= std::max(least_telling_gain, 2 / std::sqrt(count))) return;
  throw InputError(
      "{}: its rows seem to be numbered from 1, but those of {} are numbered from 0. Take 1 from each number, or give "
      "--match {} if they are right.",
      file.path.string(), rules.name, file.ids.empty() ? "row" : "id");
}

std::string sign_of_wrong_order(const Words& classes, const std::vector<int>& chosen, const Rows& rows,
                                const MatchRules& rules) {
  const Dataset& data = *rules.data;
  const auto meanings = match_names(classes, data.labels);
  if (!meanings || classes.size() > most_classes_to_permute) return "";
  std::vector counts(classes.size(), std::vector<double>(data.labels.names.size()));  // [place, gold label]
  double scored = 0;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i] < 0 || data.label[rows[i]] == unlabelled) continue;
    ++counts[chosen[i]][data.label[rows[i]]];
    ++scored;
  }
  if (scored == 0) return "";
  const auto accuracy = [&](const std::vector<std::size_t>& order) {
    double right = 0;
    for (std::size_t place = 0; place < order.size(); ++place) {
      if (const int label = (*meanings)[order[place]]; label >= 0) right += counts[place][label];
    }
    return right / scored;
  };
  std::vector<std::size_t> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  const double given = accuracy(order);
  std::vector<std::size_t> best = order;
  while (std::ranges::next_permutation(order).found) {
    if (accuracy(order) > accuracy(best)) best = order;
  }
  // On few rows some order is better by luck.
  if (accuracy(best) - given <= std::max(least_telling_gain, 2 / std::sqrt(scored))) return "";
  Words better;
  better.reserve(best.size());
  for (const std::size_t place : best) better.push_back(classes[place]);
  return std::format("scores {:.1f}% on {} as {}, but would score {:.1f}% as {}. Check the order of the classes.",
                     100 * given, rules.name, join(classes, ","), 100 * accuracy(best), join(better, ","));
}

}  // namespace sweepmap
