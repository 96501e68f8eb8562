// What a run has made of each row over epochs 1 to E.
#pragma once

#include <functional>
#include <vector>

#include "analysis/results/predictions.hpp"

namespace sweepmap::analysis {

// `epochs` is 0 for a row that is unlabelled, of another part, or was ever NaN.
using DynamicsVisitor = std::function<void(int epoch, const std::vector<RowDynamics>&, const Predictions&)>;

// The rows that stand for a set in a run: those trained on, or for scoring those held out.
RowPart part_in_play(const std::vector<RowPart>& parts, const SetInRole& set);
// The labelled ones among them.
Rows rows_in_play(Sweep& sweep, const Run& run, const SetInRole& set);

// Visits after each epoch. False if the run stored only labels, of which no confidence is made up.
bool follow_dynamics(Sweep& sweep, const Cell& cell, const SetInRole& set, const DynamicsVisitor& visit);

}  // namespace sweepmap::analysis
