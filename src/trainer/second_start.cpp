#include "trainer/second_start.hpp"

#include <algorithm>
#include <format>

namespace sweepmap {

std::optional<std::string> amend_for_second_start(Order& order, const Outcome& outcome) {
  if (outcome.kind == Outcome::Kind::fast_path_failed && order.options.fast_path) {
    order.options.fast_path = false;
    order.provenance["fast_path_failure"] = outcome.cause;
    return std::format("the fast path failed ({}); starting again on the plain path, which is slower", outcome.cause);
  }
  const int rows = order.options.micro_batch > 0 ? std::min(order.options.micro_batch, order.spec.batch_size)
                                                 : order.spec.batch_size;
  if (outcome.kind == Outcome::Kind::out_of_memory && order.spec.epochs > 0 && rows > 1) {
    order.options.micro_batch = (rows + 1) / 2;
    return std::format(
        "out of memory; starting again with micro_batch {}, which trains on the same batches. "
        "Set it in the job to save the search",
        order.options.micro_batch);
  }
  return std::nullopt;
}

}  // namespace sweepmap
