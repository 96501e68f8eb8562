// A signal to stop only raises a flag, so that work ends at a point where it can be saved.
#pragma once

#include <initializer_list>

namespace sweepmap {

// Also unblocks them. A second Ctrl-C ends the process at once; TERM may come twice, and does not.
void catch_stop_signals(std::initializer_list<int> signals);

// The first that came, or 0.
int stop_signal();

}  // namespace sweepmap
