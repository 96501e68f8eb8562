// The folder of a report. What an earlier report wrote there and this one does not is removed, lest old numbers be
// taken for new; other files are left alone.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "common/files.hpp"

namespace sweepmap::analysis {

class ReportFolder {
 public:
  explicit ReportFolder(fs::path path);

  [[nodiscard]] const fs::path& path() const { return path_; }
  // The place for a file that the caller writes.
  fs::path claim(const std::string& name);
  void write(const std::string& name, std::string_view bytes) { write_file(claim(name), bytes); }
  void remove_stale_files();

 private:
  fs::path path_;
  std::set<std::string> written_;
};

}  // namespace sweepmap::analysis
