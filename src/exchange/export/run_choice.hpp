// Which runs, epochs and dataset an export is of. Where that is open, the error lists the choices.
#pragma once

#include "exchange/export/exporter.hpp"

namespace sweepmap::exchange {

struct Target {
  const analysis::Cell* cell = nullptr;
  Moment moment;
  fs::path path;
};

// `item` with its `where` changed by --where, or replaced by the axes of --run. Some cell is left.
analysis::Item narrowed(const Exporter& exporter, analysis::Item item);

// One for each path that --out stands for: with {epoch} in it all epochs, else --epoch or the one that the report
// selects. A kind that takes all epochs at once gets the last of them.
enum class Epochs { one, all_at_once };
std::vector<Target> choose_targets(const Exporter& exporter, Epochs epochs);
std::vector<Moment> moments_asked_for(const Exporter& exporter, const analysis::Cell& cell, Epochs how);

// --dataset, a name or a role; else the only recorded set of the first of `roles` that has any.
analysis::SetInRole choose_set(const Exporter& exporter, const analysis::Cell& cell, const Words& roles);

// An unfinished run's files would pass for its result.
void require_finished(const Exporter& exporter, const analysis::Cell& cell);

// Nothing unless it is a whole number from 0.
std::optional<int> parse_epoch(const std::string& text);

// "run 3f2a (seed=3)"
std::string name_of_run(const Exporter& exporter, const analysis::Cell& cell);

}  // namespace sweepmap::exchange
