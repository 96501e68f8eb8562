#include "cli/terminal.hpp"

#include <algorithm>
#include <iostream>

#include "cluster/exit_status.hpp"
#include "common/error.hpp"
#include "common/files.hpp"

namespace sweepmap {

void say(const std::string& text) { std::cerr << text + "\n"; }

int status_of(const std::function<int()>& action) {
  try {
    return action();
  } catch (const InputError& error) {
    say(error.what());
    return exit_status::bad_input;
  } catch (const std::bad_alloc&) {
    say(std::format("This does not fit in {}. Ask for more, or use fewer rows or runs.", memory_at_hand()));
    return exit_status::bad_input;
  } catch (const std::exception& error) {
    if (is_full_disk(error)) {
      say(std::format("The disk is full ({}). Nothing is damaged; make room, then run this again.", error.what()));
      return exit_status::stopped;
    }
    say(error.what());
    // The system refuses a path that the user gave: one that may not be written, or is a file and no folder.
    return dynamic_cast<const std::system_error*>(&error) != nullptr ? exit_status::bad_input : exit_status::failed;
  }
}

bool flush_output() {
  std::error_code ignored;
  if (std::cout.flush() || fs::is_fifo("/proc/self/fd/1", ignored)) return true;
  say("cannot write standard output, so it is not whole. Is its disk full, or its size limited?");
  return false;
}

void print_columns(const std::vector<std::vector<std::string>>& lines) {
  std::vector<std::size_t> widths;
  for (const auto& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  for (const auto& line : lines) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) text += std::format("{:{}}", line[i], widths[i] + 2);
    std::cout << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

std::string with_commas(double count) {
  std::string digits = std::format("{:.0f}", count);
  for (std::ptrdiff_t place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return digits;
}

}  // namespace sweepmap
