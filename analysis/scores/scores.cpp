#include "analysis/scores/scores.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "analysis/results/predictions.hpp"

namespace sweepmap::analysis {
namespace {

// How often the rows of each atom and part got each prediction.
class Tally {
 public:
  Tally(const Slices& slices, std::size_t labels, const std::vector<RowPart>& parts, const Predictions& predictions)
      : slices_(slices),
        labels_(labels),
        atoms_(slices.label_of_atom().size()),
        counts_((parts.empty() ? 1 : scored_parts + 1) * atoms_ * (labels + 2)),
        losses_((scored_parts + 1) * atoms_, predictions.loss.empty() ? NAN : 0) {
    const std::vector<std::int32_t>& atom_of_row = slices.atom_of_row();
    for (std::size_t row = 0; row < atom_of_row.size(); ++row) {
      if (atom_of_row[row] < 0) continue;
      const std::size_t place = place_of(parts.empty() ? RowPart::all : parts[row], atom_of_row[row]);
      const std::int32_t predicted = predictions.label[row];
      ++counts_[index(place, predicted)];
      if (!predictions.loss.empty() && predicted != not_recorded) losses_[place] += predictions.loss[row];
    }
  }

  [[nodiscard]] Confusion sum(const Slice& slice, RowPart part) const {
    const std::vector<double> zeros(labels_);
    Confusion sum{zeros, zeros, zeros};
    for (const std::int32_t atom : slice.atoms) {
      const std::size_t place = place_of(part, atom);
      const std::int32_t gold = slices_.label_of_atom()[atom];
      for (std::int32_t label = no_label; std::cmp_less(label, labels_); ++label) {
        const std::int32_t count = counts_[index(place, label)];
        sum.rows += count;
        sum.gold[gold] += count;
        if (label >= 0) sum.predicted[label] += count;
      }
      sum.right[gold] += counts_[index(place, gold)];
      sum.unrecorded += counts_[index(place, not_recorded)];
      sum.loss += losses_[place];
    }
    return sum;
  }

  // Among the rows of the slice. An atom in no group has -1.
  [[nodiscard]] Measured worst_group(const Slice& slice, RowPart part, const std::vector<int>& group_of_atom) const {
    struct Count {
      std::int32_t right = 0, rows = 0;
    };
    std::map<int, Count> groups;
    for (const std::int32_t atom : slice.atoms) {
      if (group_of_atom[atom] < 0) continue;
      Count& count = groups[group_of_atom[atom]];
      const std::size_t place = place_of(part, atom);
      count.right += counts_[index(place, slices_.label_of_atom()[atom])];
      for (std::int32_t label = no_label; std::cmp_less(label, labels_); ++label) {
        count.rows += counts_[index(place, label)];
      }
    }
    Measured worst;
    for (const auto& [group, count] : groups) {
      const double accuracy = static_cast<double>(count.right) / std::max(count.rows, 1);
      if (count.rows > 0 && (worst.group < 0 || accuracy < worst.value)) worst = {accuracy, count.rows, 0, group};
    }
    return worst;
  }

  // [gold][predicted], of the whole part.
  [[nodiscard]] std::vector<std::vector<double>> matrix(RowPart part) const {
    std::vector counts(labels_, std::vector<double>(labels_));
    for (std::size_t atom = 0; atom < atoms_; ++atom) {
      for (std::int32_t label = 0; std::cmp_less(label, labels_); ++label) {
        counts[slices_.label_of_atom()[atom]][label] += counts_[index(place_of(part, atom), label)];
      }
    }
    return counts;
  }

 private:
  [[nodiscard]] std::size_t place_of(RowPart part, std::size_t atom) const {
    return static_cast<std::size_t>(part) * atoms_ + atom;
  }
  [[nodiscard]] std::size_t index(std::size_t place, std::int32_t predicted) const {
    return place * (labels_ + 2) + (predicted - not_recorded);
  }

  const Slices& slices_;
  std::size_t labels_, atoms_;
  std::vector<std::int32_t> counts_;
  std::vector<double> losses_;
};

void compare_with_chance(const Confusion& whole, PartScores& scores) {
  const double labels = count_above_zero(whole.gold);
  if (labels < 2) return;
  scores.predicts_one_class = std::ranges::max(whole.predicted) == whole.rows;
  double recall = 0;
  double variance = 0;
  for (std::size_t label = 0; label < whole.gold.size(); ++label) {
    if (whole.gold[label] == 0) continue;
    recall += whole.right[label] / whole.gold[label];
    variance += (1 / labels) * (1 - 1 / labels) / whole.gold[label];
  }
  scores.lead_over_chance = (recall - 1) / labels;
  scores.chance_error = std::sqrt(variance) / labels;
}

// Each gold label takes the prediction that it gets most and that is left, the surest first. The gain is in mean
// recall, so that predicting one class gains nothing.
std::optional<Relabelling> find_better_order(const std::vector<std::vector<double>>& counts, const Confusion& whole,
                                             double chance_error) {
  constexpr double least_telling_gain = 0.15;
  const auto share = [&](int gold, std::size_t predicted) {
    return counts[gold][predicted] / std::max(whole.gold[gold], 1.0);
  };
  std::vector<int> golds(counts.size());
  std::iota(golds.begin(), golds.end(), 0);
  std::vector<double> surest(counts.size());
  for (const int gold : golds) {
    surest[gold] = share(gold, std::ranges::max_element(counts[gold]) - counts[gold].begin());
  }
  std::ranges::stable_sort(golds, std::greater(), [&](int gold) { return surest[gold]; });

  Relabelling order{std::vector(counts.size(), no_label), 0};
  double gain = 0;
  for (const int gold : golds) {
    const auto count_if_left = [&](std::size_t label) {
      return order.meaning[label] == no_label ? counts[gold][label] : -1;
    };
    const std::size_t taken = std::ranges::max(std::views::iota(std::size_t{0}, counts.size()), {}, count_if_left);
    order.meaning[taken] = gold;
    order.accuracy += counts[gold][taken] / whole.rows;
    gain += (share(gold, taken) - share(gold, gold)) / count_above_zero(whole.gold);
  }
  return gain > std::max(least_telling_gain, 6 * chance_error) ? std::optional(order) : std::nullopt;
}

PartScores score_part(const Tally& tally, RowPart part, const Slices& slices, const std::vector<Grouping>& groupings,
                      const LabelSet& labels) {
  PartScores scores;
  const Confusion whole = tally.sum(slices.all().front(), part);
  if (whole.rows + whole.unrecorded == 0) return scores;
  compare_with_chance(whole, scores);
  if (!std::isnan(scores.chance_error))
    scores.better_order = find_better_order(tally.matrix(part), whole, scores.chance_error);
  scores.slices.reserve(slices.all().size());
  for (const Slice& slice : slices.all()) scores.slices.push_back(score(tally.sum(slice, part), labels));
  for (const Grouping& groups : groupings) {
    std::vector<Measured>& worst = scores.worst_groups.emplace_back(slices.all().size());
    for (const SliceSpec& spec : groups) {
      std::vector group_of_atom(slices.label_of_atom().size(), -1);
      for (const std::size_t place : slices.of(spec)) {
        for (const std::int32_t atom : slices.all()[place].atoms) group_of_atom[atom] = static_cast<int>(place);
      }
      for (std::size_t slice = 0; slice < worst.size(); ++slice) {
        const Measured found = tally.worst_group(slices.all()[slice], part, group_of_atom);
        if (worst[slice].group < 0 || found.value < worst[slice].value) worst[slice] = found;
        worst[slice].unrecorded = scores.slices[slice].unrecorded;
      }
    }
  }
  return scores;
}

}  // namespace

Measured PartScores::measure(std::size_t slice, const std::string& metric, std::size_t grouping) const {
  if (metric == "worst_group_accuracy") return worst_groups[grouping][slice];
  const SliceScore& score = slices[slice];
  const double value = metric == "accuracy" ? score.accuracy
                       : metric == "loss"   ? score.loss
                       : metric == "f1"     ? score.f1
                                            : score.macro_f1;
  return {value, score.rows, score.unrecorded};
}

const PartScores* SetScores::find(Moment moment, RowPart part) const {
  const auto found = moments.find(moment);
  if (found == moments.end()) return nullptr;
  const PartScores& scores = found->second.at(static_cast<std::size_t>(part));
  return scores.slices.empty() ? nullptr : &scores;
}

Scores::Scores(Sweep& sweep, const Declaration& declaration) : sweep_(sweep), specs_(declaration.defaults.slices) {
  const auto grouped = std::ranges::find_if(sweep.cells(), [](const Cell& cell) { return !cell.groups.empty(); });
  groupings_ = {first_grouping({declaration.groups, grouped == sweep.cells().end() ? Grouping() : grouped->groups},
                               declaration.defaults.bins)};
  for (const Cell& cell : sweep.cells()) {
    if (cell.selects_by_group) grouping_of(cell);
  }
  for (const Item& item : declaration.items) grouping_of(item);
  for (const Grouping& groups : groupings_) {
    sweep.features().use_for_groups(groups);
    specs_.insert(specs_.end(), groups.begin(), groups.end());
  }
  specs_.push_back(declaration.defaults.select.slice);
  for (const Item& item : declaration.items) {
    specs_.insert(specs_.end(), item.slices.begin(), item.slices.end());
    specs_.push_back(item.select.slice);
  }
}

std::size_t Scores::grouping_of(const Cell& cell) { return add_grouping(first_grouping({cell.groups})); }

std::size_t Scores::grouping_of(const Item& item) {
  return add_grouping(first_grouping({item.groups, groupings_.front()}, item.bins));
}

std::size_t Scores::add_grouping(const Grouping& groups) {
  const auto is_same = [&](const Grouping& other) {
    return std::ranges::equal(groups, other, {}, &SliceSpec::terms, &SliceSpec::terms);
  };
  const auto place = std::ranges::find_if(groupings_, is_same) - groupings_.begin();
  if (place == std::ssize(groupings_)) groupings_.push_back(groups);
  return place;
}

const Slices& Scores::slices(const std::string& dataset) {
  return slices_.try_emplace(dataset, sweep_, dataset, specs_).first->second;
}

const SetScores& Scores::of(const Cell& cell, const std::string& dataset) {
  const auto [entry, is_new] = scores_.try_emplace({cell.run, dataset});
  SetScores& scores = entry->second;
  if (!is_new || !cell.run->moments_of_set.contains(dataset) || slices(dataset).all().empty()) return scores;

  const LabelSet& labels = sweep_.examples(dataset).labels();
  const std::vector<RowPart> parts = sweep_.parts(*cell.run, dataset);
  scores.has_held_out_rows = std::ranges::count(parts, RowPart::held_out) > 0;
  PredictionReader reader(sweep_, PredictionReader::Loss::wanted);
  for (const Moment moment : cell.run->moments_of_set.at(dataset)) {
    const Tally tally(slices(dataset), labels.names.size(), parts, reader.read(cell, moment, dataset));
    for (std::size_t i = 0; i < reader.label_of_class().size(); ++i) {
      add_once(scores.classes_of_label[reader.label_of_class()[i]], reader.stored().classes[i]);
    }
    scores.is_matched_by_number = reader.is_matched_by_number();
    scores.is_during = reader.stored().is_during;
    for (std::size_t part = 0; part < (parts.empty() ? 1 : scored_parts); ++part) {
      scores.moments[moment].at(part) =
          score_part(tally, static_cast<RowPart>(part), slices(dataset), groupings_, labels);
    }
  }
  return scores;
}

Measured Scores::measure(const Scoring& scoring, RowPart part, std::size_t slice, const std::string& metric,
                         std::size_t grouping) {
  const PartScores* found = of(*scoring.cell, scoring.dataset).find(scoring.moment, part);
  if (found == nullptr) return {};
  if (metric_named(metric).basis == Metric::Basis::counts) return found->measure(slice, metric, grouping);
  return {row_metrics_.value(scoring, metric, slices(scoring.dataset), part, slice), found->slices[slice].rows,
          found->slices[slice].unrecorded};
}

Rows Scores::rows_of(const Cell& cell, const std::string& dataset, RowPart part, std::size_t slice) {
  const Slices& own = slices(dataset);
  std::vector<bool> is_in(own.label_of_atom().size());
  for (const std::int32_t atom : own.all()[slice].atoms) is_in[atom] = true;
  const std::vector<RowPart> parts = sweep_.parts(*cell.run, dataset);
  Rows rows;
  for (std::int32_t row = 0; row < std::ssize(own.atom_of_row()); ++row) {
    const std::int32_t atom = own.atom_of_row()[row];
    if (atom >= 0 && is_in[atom] && (parts.empty() ? RowPart::all : parts[row]) == part) rows.push_back(row);
  }
  return rows;
}

Membership Scores::membership(const std::string& dataset, std::size_t grouping) {
  const Slices& own = slices(dataset);
  const std::vector<std::size_t> places = own.of(groups(grouping));
  std::vector<Rows> groups_of_atom(own.label_of_atom().size());
  for (std::int32_t group = 0; group < std::ssize(places); ++group) {
    for (const std::int32_t atom : own.all()[places[group]].atoms) groups_of_atom[atom].push_back(group);
  }
  Membership membership{.kinds_of_group = std::vector<Rows>(places.size())};
  std::map<Rows, std::int32_t> kinds;
  Rows kind_of_atom;
  for (const Rows& groups : groups_of_atom) {
    const auto [entry, is_new] = kinds.try_emplace(groups, static_cast<std::int32_t>(kinds.size()));
    for (const std::int32_t group : is_new ? groups : Rows()) membership.kinds_of_group[group].push_back(entry->second);
    kind_of_atom.push_back(groups.empty() ? -1 : entry->second);
  }
  for (const std::int32_t atom : own.atom_of_row())
    membership.kind_of_row.push_back(atom < 0 ? atom : kind_of_atom[atom]);
  return membership;
}

RowPart Scores::part_of(const Cell& cell, const SetInRole& set, const SliceSpec& spec) {
  return spec.part.value_or(set.is_for_scoring && of(cell, set.name).has_held_out_rows ? RowPart::held_out
                                                                                       : RowPart::all);
}

bool Scores::wants_removed_rows() const {
  return std::ranges::any_of(specs_, [](const SliceSpec& spec) { return spec.part == RowPart::removed; });
}

}  // namespace sweepmap::analysis
