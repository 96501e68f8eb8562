#include "cli/progress_display.hpp"

#include <unistd.h>

#include <iostream>

#include "cli/terminal.hpp"
#include "common/strings.hpp"

namespace sweepmap {

ProgressDisplay::ProgressDisplay() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void ProgressDisplay::clear() {
  if (std::exchange(is_drawn_, false)) std::cerr << "\r\033[K";
}

void ProgressDisplay::note(const std::string& text) {
  clear();
  say(text);
}

void ProgressDisplay::show(const SweepProgress& progress) {
  std::string line = std::format("{:3}%  {} of {} done, {} running", static_cast<int>(100 * progress.share_done),
                                 progress.done, count_of(progress.runs, "run"), progress.running);
  if (progress.failed > 0) line += std::format(", {} failed", progress.failed);
  if (progress.seconds_left) line += ", about " + duration_text(*progress.seconds_left) + " left";
  if (on_terminal_) {
    std::cerr << "\r\033[K" + line;
    is_drawn_ = true;
    return;
  }
  // Ever more seldom, so that days make a short log.
  const double pause = std::clamp(age_.seconds() / 10, 10.0, 600.0);
  const std::size_t runs_over = progress.done + progress.failed;
  if (!progress.seconds_left || since_line_.seconds() < (runs_over == runs_over_ ? pause : pause / 3)) return;
  say(line);
  runs_over_ = runs_over;
  since_line_.restart();
}

}  // namespace sweepmap
