// How much of a sweep's work is done, and how long the rest will take at the speed seen so far.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "common/clock.hpp"

namespace sweepmap {

class Pace {
 public:
  // Of each run: its whole cost, and the share of it that is done.
  Pace(std::vector<double> costs, std::vector<double> done);

  // 0 for a run that is not expected to be trained.
  void set_cost(std::size_t run, double cost) { costs_[run] = cost; }
  void start(std::size_t run);
  void advance(std::size_t run, double done);
  // `done` is 1 for a run that will not be trained any further.
  void end(std::size_t run, double done);

  [[nodiscard]] double share_done() const;
  // Nothing until some work has been timed.
  [[nodiscard]] std::optional<double> seconds_left(std::size_t slots) const;

 private:
  struct Attempt {
    Stopwatch since_news;
    bool has_reported = false;
  };

  std::vector<double> costs_, done_;
  std::map<std::size_t, Attempt> attempts_;  // By run.
  double timed_cost_ = 0, working_seconds_ = 0;
  double starts_ = 0, starting_seconds_ = 0;
};

}  // namespace sweepmap
