#include "analysis/scores/row_metrics.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/dynamics/dynamics.hpp"
#include "analysis/request/metrics.hpp"
#include "analysis/results/confidence.hpp"
#include "analysis/scores/confusion.hpp"

namespace sweepmap::analysis {
namespace {

using Sums = std::span<const double>;

double total_of(Sums numbers) { return std::reduce(numbers.begin(), numbers.end()); }

double mean_of_values(Sums counts, Sums sums) { return sums[0] / counts[0]; }

// Each row's value is its confidence, less 1 if it is right.
double calibration_error(Sums counts, Sums sums) {
  return std::transform_reduce(sums.begin(), sums.end(), 0.0, std::plus(), [](double sum) { return std::abs(sum); }) /
         total_of(counts);
}

// Two bins for each kind of row: its wrong rows, and its right ones.
double least_accuracy(Sums counts, const std::vector<Rows>& kinds_of_group) {
  double worst = NAN;
  for (const Rows& kinds : kinds_of_group) {
    double wrong = 0;
    double right = 0;
    for (const std::size_t kind : kinds) {
      wrong += counts[2 * kind];
      right += counts[2 * kind + 1];
    }
    worst = std::fmin(worst, right / (wrong + right));
  }
  return worst;
}

// A bin for each gold label and prediction, of which the first is no label.
double f1_of(Sums counts, const LabelSet& labels, bool is_macro) {
  const std::size_t width = labels.names.size() + 1;
  const std::vector<double> zeros(labels.names.size());
  Confusion sum{zeros, zeros, zeros, static_cast<std::int32_t>(total_of(counts))};
  for (std::size_t gold = 0; gold < zeros.size(); ++gold) {
    sum.gold[gold] = total_of(counts.subspan(gold * width, width));
    sum.right[gold] = counts[gold * width + gold + 1];
    for (std::size_t label = 0; label < zeros.size(); ++label) sum.predicted[label] += counts[gold * width + label + 1];
  }
  const SliceScore scores = score(sum, labels);
  return is_macro ? scores.macro_f1 : scores.f1;
}

// The share of the dev rows that score higher, with half of those that tie. Its mean is the AUROC.
double share_above(const std::vector<double>& sorted, double score) {
  const auto ties = std::ranges::equal_range(sorted, score);
  return (static_cast<double>(sorted.end() - ties.end()) + static_cast<double>(ties.size()) / 2) /
         static_cast<double>(sorted.size());
}

}  // namespace

std::int32_t calibration_bin(double confidence) {
  constexpr double bins = calibration_bins;
  return static_cast<std::int32_t>(std::clamp(std::ceil(confidence * bins) - 1, 0.0, bins - 1));
}

Rows RowMetrics::read_dev(PredictionReader& reader, const Cell& cell, Moment moment) {
  if (!cell.run->has_scored(cell.dev, moment)) return {};
  const Predictions& predictions = reader.read(cell, moment, cell.dev);
  Rows rows = rows_in_play(sweep_, *cell.run, {cell.dev, true});
  std::erase_if(rows, [&](std::int32_t row) {
    return predictions.probability.empty() || predictions.label[row] == not_recorded;
  });
  return rows;
}

double RowMetrics::temperature(const Cell& cell, Moment moment) {
  const auto [entry, is_new] = temperatures_.try_emplace({cell.run, cell.dev, moment}, NAN);
  PredictionReader reader(sweep_, PredictionReader::Loss::skipped);
  if (const Rows rows = is_new ? read_dev(reader, cell, moment) : Rows(); !rows.empty())
    entry->second = ConfidenceReader(reader.stored().logits, reader.label_of_class(), sweep_.examples(cell.dev).gold())
                        .best_temperature(rows);
  return entry->second;
}

std::vector<double> RowMetrics::sorted_dev_scores(const Cell& cell, Moment moment, bool by_energy) {
  PredictionReader reader(sweep_, PredictionReader::Loss::skipped);
  const Rows rows = read_dev(reader, cell, moment);
  if (rows.empty()) return {};
  ConfidenceReader confidences(reader.stored().logits, reader.label_of_class(), sweep_.examples(cell.dev).gold());
  std::vector<double> scores;
  for (const std::int32_t row : rows) {
    const Confidence own = confidences.of(row);
    scores.push_back(by_energy ? own.energy : own.top);
  }
  std::ranges::sort(scores);
  return scores;
}

std::optional<RowTerms> RowMetrics::terms_of_confidence(const Scoring& scoring, const std::string& metric) {
  const auto& [cell, dataset, moment] = scoring;
  const bool by_energy = metric == "energy_auroc";
  const std::vector<double> dev =
      metric.ends_with("auroc") ? sorted_dev_scores(*cell, moment, by_energy) : std::vector<double>();
  const double scale = metric.starts_with("scaled_") ? temperature(*cell, moment) : 1;
  PredictionReader reader(sweep_, PredictionReader::Loss::skipped);
  const Predictions& predictions = reader.read(*cell, moment, dataset);
  if (predictions.probability.empty() || std::isnan(scale) || (metric.ends_with("auroc") && dev.empty()))
    return std::nullopt;

  const bool is_binned = metric.ends_with("ece");
  std::function<double(const Confidence&)> value_of = [](const Confidence& own) { return own.is_right_by_sums; };
  if (is_binned) value_of = [](const Confidence& own) { return own.of_prediction - (own.is_right ? 1 : 0); };
  if (metric.ends_with("brier")) value_of = &Confidence::brier;
  if (metric.ends_with("loss")) value_of = &Confidence::loss;
  if (!dev.empty())
    value_of = [&](const Confidence& own) { return share_above(dev, by_energy ? own.energy : own.top); };

  const std::vector<std::int32_t>& gold = sweep_.examples(dataset).gold();
  RowTerms terms{is_binned ? calibration_bins : 1, Rows(gold.size(), -1), std::vector<double>(gold.size()),
                 is_binned ? calibration_error : mean_of_values};
  ConfidenceReader confidences(reader.stored().logits, reader.label_of_class(), gold);
  for (std::size_t row = 0; row < gold.size(); ++row) {
    if (gold[row] == unlabelled || predictions.label[row] == not_recorded) continue;
    const Confidence own = confidences.of(row, scale);
    terms.bin[row] = is_binned ? calibration_bin(own.of_prediction) : 0;
    terms.value[row] = value_of(own);
  }
  return terms;
}

std::optional<RowTerms> RowMetrics::terms(const Scoring& scoring, const std::string& metric, const Membership& groups) {
  if (!scoring.cell->run->has_scored(scoring.dataset, scoring.moment)) return std::nullopt;
  if (metric_named(metric).basis != Metric::Basis::counts || metric == "loss")
    return terms_of_confidence(scoring, metric);
  const Examples& examples = sweep_.examples(scoring.dataset);
  const std::vector<std::int32_t>& gold = examples.gold();
  const auto labels = static_cast<std::int32_t>(examples.labels().names.size());
  const bool is_f1 = metric.ends_with("f1");
  const bool has_groups = metric == "worst_group_accuracy";
  RowTerms terms{.bins = 2,
                 .bin = Rows(gold.size(), -1),
                 .statistic = [kinds = has_groups ? groups.kinds_of_group : std::vector<Rows>{{0}}](Sums counts, Sums) {
                   return least_accuracy(counts, kinds);
                 }};
  if (has_groups) terms.bins *= std::ranges::max(groups.kind_of_row) + 1;
  if (is_f1) {
    terms.bins = static_cast<std::size_t>(labels) * (labels + 1);
    terms.statistic = [&examples, is_macro = metric == "macro_f1"](Sums counts, Sums) {
      return f1_of(counts, examples.labels(), is_macro);
    };
  }
  PredictionReader reader(sweep_, PredictionReader::Loss::skipped);
  const std::vector<std::int32_t>& predicted = reader.read(*scoring.cell, scoring.moment, scoring.dataset).label;
  for (std::size_t row = 0; row < gold.size(); ++row) {
    const std::int32_t group = has_groups ? groups.kind_of_row[row] : 0;
    if (gold[row] == unlabelled || predicted[row] == not_recorded || group < 0) continue;
    terms.bin[row] =
        is_f1 ? gold[row] * (labels + 1) + predicted[row] + 1 : 2 * group + (predicted[row] == gold[row] ? 1 : 0);
  }
  return terms;
}

double RowMetrics::value(const Scoring& scoring, const std::string& metric, const Slices& slices, RowPart part,
                         std::size_t slice) {
  const Cell& cell = *scoring.cell;
  if (metric == "temperature") return temperature(cell, scoring.moment);
  const auto [entry, is_new] = values_.try_emplace({cell.run, cell.dev, scoring.dataset, scoring.moment, metric, part},
                                                   slices.all().size(), NAN);
  const std::optional<RowTerms> found = is_new ? terms(scoring, metric) : std::nullopt;
  if (!found) return entry->second[slice];

  const std::size_t bins = found->bins;
  std::vector<double> counts(slices.label_of_atom().size() * bins);
  std::vector<double> sums = counts;
  const std::vector<RowPart> parts = sweep_.parts(*cell.run, scoring.dataset);
  for (std::size_t row = 0; row < found->bin.size(); ++row) {
    if (found->bin[row] < 0 || (parts.empty() ? RowPart::all : parts[row]) != part) continue;
    const std::size_t place = slices.atom_of_row()[row] * bins + found->bin[row];
    counts[place] += 1;
    sums[place] += found->value[row];
  }
  const auto of_slice = [&](const std::vector<double>& of_atoms, const Slice& own) {
    std::vector<double> total(bins);
    for (const std::int32_t atom : own.atoms) {
      for (std::size_t bin = 0; bin < bins; ++bin) total[bin] += of_atoms[atom * bins + bin];
    }
    return total;
  };
  std::ranges::transform(slices.all(), entry->second.begin(), [&](const Slice& own) {
    return found->statistic(of_slice(counts, own), of_slice(sums, own));
  });
  return entry->second[slice];
}

}  // namespace sweepmap::analysis
