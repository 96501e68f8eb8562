// A sweep keeps its own clock: Slurm's warning signal comes late or not at all, and mpirun gives no time to save.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sweepmap {

// Seconds from "90s", "20m", "1.5h", "2d", "1h30m", or Slurm's "MM:SS", "HH:MM:SS" and "D-HH[:MM[:SS]]".
// A bare number is seconds.
std::optional<double> parse_duration(std::string_view text);

// When to begin stopping, so that every run is saved within `limit` seconds.
double seconds_before_stopping(double limit);

}  // namespace sweepmap
