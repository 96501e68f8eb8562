#include "store/reopening_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <thread>
#include <utility>

namespace sweepmap {
namespace {

constexpr int most_read_attempts = 8;

}  // namespace

void ReopeningFile::open() {
  close();
  // First, so that its file is never newer than HDF5's. If this fails, so does the next, which says why.
  probe_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  file_.emplace(open_hdf5(path_));
  check_();
}

void ReopeningFile::close() {
  file_.reset();
  if (probe_ >= 0) ::close(std::exchange(probe_, -1));
}

// Once one read has met a stale file, all do.
bool ReopeningFile::is_stale() const {
  char byte = 0;
  return ::pread(probe_, &byte, 1, 0) < 0 && errno == ESTALE;
}

void ReopeningFile::read(const std::function<void()>& action) {
  for (int attempt = 0; attempt < most_read_attempts; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10 * attempt * attempt));
    try {
      if (!file_) open();
      action();
      // Also after a success, as HighFive takes a link that it cannot read for one that does not exist.
      if (!is_stale()) return;
    } catch (const std::exception&) {
      if (!is_stale()) throw;
    }
    close();
  }
  throw std::runtime_error(
      std::format("{}: it was replaced while it was read, {} times running (stale file handle). Try again when the "
                  "sweep has ended, or on a copy of this file in the same folder.",
                  path_.string(), most_read_attempts));
}

}  // namespace sweepmap
