// What `tune` has chosen. It follows from the trials' states alone, so it is stored nowhere.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "plan/plan.hpp"
#include "store/run_state.hpp"

namespace sweepmap {

// The candidate of each of the plan's tunings, or nothing while it is open.
using Choices = std::vector<std::optional<std::size_t>>;

// The first candidate with the best accuracy on dev, at any moment. A trial that diverged has lost; one that crashed
// leaves the choice open. `state_of` gives null for a run that is about to be trained.
Choices choose(const Plan& plan, const std::function<const RunState*(std::size_t run)>& state_of);

// While a choice is open, the runs of its first candidate are `presumed`: they stand for the chosen ones in every
// count.
enum class Need { none, possible, presumed, certain };

std::vector<Need> find_needs(const Plan& plan, const Choices& choices);

// Nothing while its choice is open.
std::optional<std::size_t> run_of(const PlannedCell& cell, const Choices& choices);

// "optimizer.lr was tuned on rte_dev, with seed=1: 2e-05 was chosen from 1e-05, 2e-05, 5e-05."
std::string describe_choice(const Tuning& tuning, std::size_t chosen, const std::string& dev);

}  // namespace sweepmap
