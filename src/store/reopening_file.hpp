// For the files of this folder only: reading a results file that a sweep may replace meanwhile. A local disk keeps the
// old file for those who have it open. NFS does not, and answers them with ESTALE.
#pragma once

#include <functional>
#include <optional>

#include "store/hdf5.hpp"

namespace sweepmap {

class ReopeningFile {
 public:
  // `check` is called after each opening, and throws if the file will not do.
  explicit ReopeningFile(
      fs::path path, std::function<void()> check = [] {})
      : path_(std::move(path)), check_(std::move(check)) {}
  ReopeningFile(const ReopeningFile&) = delete;
  ReopeningFile& operator=(const ReopeningFile&) = delete;
  ~ReopeningFile() { close(); }

  // Calls `action`, and calls it again with the file opened anew if that went stale meanwhile. After a few attempts it
  // throws. `action` must close the objects that it opens.
  void read(const std::function<void()>& action);

  // Only within `action` and `check`.
  [[nodiscard]] const HighFive::File& get() const { return file_.value(); }

 private:
  void open();
  void close();
  [[nodiscard]] bool is_stale() const;

  fs::path path_;
  std::function<void()> check_;
  std::optional<HighFive::File> file_;
  int probe_ = -1;  // A descriptor of the same file, as HDF5 does not pass on why a read failed.
};

}  // namespace sweepmap
