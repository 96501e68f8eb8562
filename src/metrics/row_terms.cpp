#include "metrics/row_terms.hpp"

#include <algorithm>
#include <map>

#include "common/strings.hpp"

namespace sweepmap {

Membership Membership::of(const std::vector<std::int32_t>& groups, std::size_t rows) {
  const std::size_t width = groups.size() / rows;
  Membership membership{.kinds_of_group = std::vector<Rows>(std::ranges::max(groups) + 1)};
  std::map<Rows, std::int32_t> kinds;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto own = std::span(groups).subspan(row * width, width);
    const auto [entry, is_new] = kinds.try_emplace({own.begin(), own.end()}, static_cast<std::int32_t>(kinds.size()));
    for (const std::int32_t group : own.first(is_new ? width : 0)) {
      if (group >= 0) membership.kinds_of_group[group].push_back(entry->second);
    }
    membership.kind_of_row.push_back(entry->second);
  }
  return membership;
}

int label_of_interest(const LabelSet& labels, const std::string& asked) {
  if (!asked.empty()) return labels.index_of(asked);
  if (labels.names.size() != 2) return -1;
  if (labels.positive_index() >= 0) return labels.positive_index();
  const std::string first = lower_case(labels.names[0]);
  const std::string second = lower_case(labels.names[1]);
  const bool denies =
      has({"0", "false", "no", "not", "non", "none", "negative"}, second.substr(0, second.find_first_of(" _-")));
  return denies || second == "non" + first || second == "not" + first ? 0 : 1;
}

RowTerms confusion_terms(const Predictions& predictions, const MetricContext& context) {
  const std::size_t width = context.labels - not_recorded;
  RowTerms terms{.bin = Rows(predictions.gold.size(), -1), .context = context};
  Rows numbers(context.labels * width, -1);
  for (std::size_t row = 0; row < terms.bin.size(); ++row) {
    const LabelPair pair{predictions.gold[row], predictions.label[row]};
    if (pair.gold == unlabelled) continue;
    std::int32_t& number = numbers[pair.gold * width + (pair.predicted - not_recorded)];
    if (number < 0) {
      number = static_cast<std::int32_t>(terms.pairs.size());
      terms.pairs.push_back(pair);
    }
    terms.bin[row] = number;
  }
  terms.bins = terms.pairs.size();
  return terms;
}

Confusion::Confusion(const Totals& totals) : gold(totals.terms.context.labels), predicted(gold), right(gold) {
  for (std::size_t bin = 0; bin < totals.counts.size(); ++bin) {
    const auto [wanted, given] = totals.terms.pairs[bin];
    const double count = totals.counts[bin];
    (given == not_recorded ? unrecorded : rows) += count;
    if (given == not_recorded) continue;
    labels_with_rows += gold[wanted] == 0 && count > 0 ? 1 : 0;
    gold[wanted] += count;
    if (given >= 0) predicted[given] += count;
    if (given == wanted) all_right += right[given] = count;
  }
}

RowTerms group_terms(const Predictions& predictions, const MetricContext& context) {
  RowTerms terms{.bins = 2, .bin = context.groups->kind_of_row, .context = context};
  for (const Rows& kinds : context.groups->kinds_of_group) {
    for (const std::size_t kind : kinds) terms.bins = std::max(terms.bins, 2 * kind + 2);
  }
  for (std::size_t row = 0; row < terms.bin.size(); ++row) {
    const std::int32_t bin = 2 * terms.bin[row] + static_cast<int>(predictions.label[row] == predictions.gold[row]);
    terms.bin[row] = predictions.counts(row) && bin < static_cast<int>(terms.bins) ? bin : -1;
  }
  return terms;
}

WorstGroup worst_group(const Totals& totals) {
  const std::vector<Rows>& kinds_of_group = totals.terms.context.groups->kinds_of_group;
  WorstGroup worst;
  for (int group = 0; group < std::ssize(kinds_of_group); ++group) {
    double rows = 0;
    double right = 0;
    for (const std::size_t kind : kinds_of_group[group]) {
      rows += totals.counts[2 * kind] + totals.counts[2 * kind + 1];
      right += totals.counts[2 * kind + 1];
    }
    if (rows > 0 && (worst.group < 0 || right / rows < worst.accuracy)) worst = {right / rows, rows, group};
  }
  return worst;
}

}  // namespace sweepmap
