#pragma once

#include "cluster/mpi/coordinator.hpp"
#include "cluster/scheduling/scheduler.hpp"

namespace sweepmap {

// One for each run that the sweep may train, with what it waits for.
std::vector<Scheduler::Task> tasks_of(const ActiveSweep& sweep);

}  // namespace sweepmap
