// A point of training at which a run is scored.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>

namespace sweepmap {

struct Moment {
  static constexpr std::int64_t end_of_epoch = std::numeric_limits<std::int64_t>::max();

  // NOLINTNEXTLINE(google-explicit-constructor): an epoch stands for its end.
  Moment(int in_epoch = 0, std::int64_t after_step = end_of_epoch) : epoch(in_epoch), step(after_step) {}

  [[nodiscard]] bool is_within_epoch() const { return step != end_of_epoch; }
  // "epoch 2", "step 500"
  [[nodiscard]] std::string name() const {
    return is_within_epoch() ? "step " + std::to_string(step) : "epoch " + std::to_string(epoch);
  }
  auto operator<=>(const Moment&) const = default;

  int epoch;
  std::int64_t step;  // How many the whole run has taken.
};

}  // namespace sweepmap
