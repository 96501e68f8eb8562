// Tables about a job's data, which need no finished run.
#pragma once

#include "analysis/results/sweep.hpp"
#include "analysis/tables/table.hpp"

namespace sweepmap::analysis {

// A row for each dataset: its size, labels, minority rows and an example.
Table overview_table(Sweep& sweep, const Item& item);

// A row for each mix of training, auxiliary, dev and evaluation sets.
Table roles_table(const Sweep& sweep, const Item& item);

}  // namespace sweepmap::analysis
