#pragma once

namespace sweepmap::exit_status {

constexpr int done = 0;
constexpr int failed = 1;     // Some run did; the rest are done.
constexpr int bad_input = 2;  // Nothing was trained.
constexpr int stopped = 75;   // The same command goes on. EX_TEMPFAIL of sysexits.h.

}  // namespace sweepmap::exit_status
