#pragma once

#include "trainer/order.hpp"

namespace sweepmap {

// What made a run's results. `earlier` is that of its work so far, which is kept where it differs.
Json provenance_of(const Order& order, const Engine& engine, Json earlier);

}  // namespace sweepmap
