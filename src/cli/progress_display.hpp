// On a terminal, one line that is redrawn. Elsewhere, a plain line when a run ends, and one now and then between.
#pragma once

#include <string>

#include "cluster/sweep.hpp"

namespace sweepmap {

class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  void note(const std::string& text);
  void show(const SweepProgress& progress);

 private:
  void clear();

  bool on_terminal_;
  bool is_drawn_ = false;
  std::size_t runs_over_ = SIZE_MAX;
  Stopwatch age_, since_line_;
};

}  // namespace sweepmap
