#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sweepmap {

// A line on standard error, in one write, so that other processes cannot cut into it.
void say(const std::string& text);

// What the action returns; or, having printed why it threw, the exit status for that.
int status_of(const std::function<int()>& action);

// False, having said so, if some of standard output was lost. A pipe's reader may stop when it has enough.
bool flush_output();

// In aligned columns, on standard output.
void print_columns(const std::vector<std::vector<std::string>>& lines);

// "392,702"
std::string with_commas(double count);

}  // namespace sweepmap
