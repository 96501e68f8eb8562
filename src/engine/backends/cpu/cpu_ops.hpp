// The ops' fast forms on the CPU: one row for each real token, and each backward pass written by hand.
#pragma once

#include <optional>

#include "engine/backends/cpu/arena.hpp"
#include "engine/batch.hpp"
#include "engine/graph/tape.hpp"
#include "engine/parameters.hpp"

namespace sweepmap::engine {

// It must outlive the backward pass.
struct CpuContext {
  const Parameters& parameters;
  const PackedBatch& batch;
  Arena& arena;
};

// Nothing if the op has no fast form. Otherwise it takes the inputs. `records` says if there will be a backward pass.
std::optional<OpResult<Buffer>> run_on_cpu(const Node& node, std::vector<Buffer>& inputs, bool records,
                                           const CpuContext& context);

// The same numbers, to be written over.
Buffer writable(Buffer x, Arena& arena);
// Adds `d` to an input's gradient, unless that is null.
void add_gradient(Buffer* gradient, Buffer d, Arena& arena);

}  // namespace sweepmap::engine
