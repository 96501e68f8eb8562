#pragma once

#include <chrono>

namespace sweepmap {

// Seconds since 1970, for what other processes read.
inline double wall_clock() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  void restart() { start_ = Clock::now(); }

  // The seconds so far; then it starts again.
  double lap() {
    const double elapsed = seconds();
    restart();
    return elapsed;
  }

  // True at most once in `interval` seconds.
  bool every(double interval) {
    const bool due = seconds() >= interval;
    if (due) restart();
    return due;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace sweepmap
