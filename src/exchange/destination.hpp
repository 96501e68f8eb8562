// Nothing of the user's is overwritten silently, and nothing appears half written.
#pragma once

#include "common/files.hpp"

namespace sweepmap::exchange {

// Throws InputError if something is there, unless it is a file and `force` is set.
void require_free_file(const fs::path& path, bool force);
// Throws InputError if they are one file, under whatever names.
void require_not_input(const fs::path& out, const fs::path& input);
// Throws InputError unless it is absent or empty. What a folder holds is never replaced.
void require_free_folder(const fs::path& path);

// A folder on its way to `target`. Removed unless committed.
class PendingFolder {
 public:
  explicit PendingFolder(const fs::path& target);
  PendingFolder(const PendingFolder&) = delete;
  PendingFolder& operator=(const PendingFolder&) = delete;
  ~PendingFolder();

  [[nodiscard]] const fs::path& path() const { return temporary_; }
  void commit() const { fs::rename(temporary_, target_); }

 private:
  fs::path target_, temporary_;
};

}  // namespace sweepmap::exchange
