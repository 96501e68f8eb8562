// The metrics of every run, by dataset, epoch and slice. Logits are read once, an epoch of a dataset at a time.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/results/sweep.hpp"
#include "analysis/results/trained_rows.hpp"
#include "analysis/scores/confusion.hpp"
#include "analysis/scores/row_metrics.hpp"

namespace sweepmap::analysis {

struct Measured {
  double value = NAN;
  std::int32_t rows = 0;
  std::int32_t unrecorded = 0;  // Rows of the slice that the value lacks.
  int group = -1;               // Of the worst group: its place among the slices.
};

// What the predictions would score if each meant another label.
struct Relabelling {
  std::vector<int> meaning;  // Of each label as it is predicted.
  double accuracy = NAN;
};

struct PartScores {
  std::vector<SliceScore> slices;                   // Empty if no row is in this part.
  std::vector<std::vector<Measured>> worst_groups;  // By grouping, within each slice.
  bool predicts_one_class = false;
  // Mean recall less that of guessing, and its standard error if the run did guess.
  double lead_over_chance = NAN, chance_error = NAN;
  std::optional<Relabelling> better_order;  // If there is one that fits far better.

  [[nodiscard]] Measured measure(std::size_t slice, const std::string& metric, std::size_t grouping = 0) const;
};

struct SetScores {
  std::map<Moment, std::array<PartScores, scored_parts>> moments;
  bool has_held_out_rows = false;
  std::map<int, Words> classes_of_label;  // Of all epochs: the head's classes that count as each, or as none.
  bool is_matched_by_number = false;
  bool is_during = false;

  // Null if the run has no such moment or rows.
  [[nodiscard]] const PartScores* find(Moment moment, RowPart part) const;
};

class Scores {
 public:
  Scores(Sweep& sweep, const Declaration& declaration);

  const Slices& slices(const std::string& dataset);
  // Empty if the run did not record the dataset.
  const SetScores& of(const Cell& cell, const std::string& dataset);
  // Of any metric but the training loss. `slice` is a place among the dataset's.
  Measured measure(const Scoring& scoring, RowPart part, std::size_t slice, const std::string& metric,
                   std::size_t grouping);
  // The labelled ones.
  Rows rows_of(const Cell& cell, const std::string& dataset, RowPart part, std::size_t slice);
  Membership membership(const std::string& dataset, std::size_t grouping);
  // The part that a slice means: its own, else the held-out rows of a set that is there to be scored.
  RowPart part_of(const Cell& cell, const SetInRole& set, const SliceSpec& spec);
  [[nodiscard]] bool wants_removed_rows() const;
  // Grouping 0 is the report's. Each entry with groups, and each cell that chooses its epoch by them, has one too.
  [[nodiscard]] const Grouping& groups(std::size_t grouping = 0) const { return groupings_[grouping]; }
  std::size_t grouping_of(const Cell& cell);
  std::size_t grouping_of(const Item& item);
  RowMetrics& row_metrics() { return row_metrics_; }
  TrainedRows& trained_rows() { return trained_rows_; }

 private:
  std::size_t add_grouping(const Grouping& groups);

  Sweep& sweep_;
  RowMetrics row_metrics_{sweep_};
  TrainedRows trained_rows_{sweep_};
  std::vector<Grouping> groupings_;
  std::vector<SliceSpec> specs_;
  std::map<std::string, Slices> slices_;
  std::map<std::pair<const Run*, std::string>, SetScores> scores_;
};

}  // namespace sweepmap::analysis
