// The folder of a report, which it may share with other reports and with people's own files. Its files are made apart
// and put in place at the end, so a report that fails changes nothing.
#pragma once

#include <optional>
#include <set>

#include "common/ownership.hpp"
#include "common/words.hpp"

namespace sweepmap::analysis {

class ReportFolder {
 public:
  // `report` tells this report from others there. No file of it may take the place of `input`.
  ReportFolder(fs::path path, std::string report, fs::path input);
  ReportFolder(const ReportFolder&) = delete;
  ReportFolder& operator=(const ReportFolder&) = delete;
  ~ReportFolder();

  // Where its files are made.
  [[nodiscard]] const fs::path& draft() const { return draft_->path(); }
  // The place for a file that the caller writes, or tries to.
  fs::path claim(const std::string& name);
  void write(const std::string& name, std::string_view bytes) { write_file(claim(name), bytes); }

  // What this report had before and has no more is removed, lest old numbers be taken for new. Another report's file
  // moves to a name with that report's in it. Any other file stays, and ours takes another name. Says what it kept.
  Words commit() const;

 private:
  fs::path path_;
  std::string report_;
  fs::path input_;
  bool is_new_;
  std::set<std::string> claimed_;
  std::optional<PendingFolder> draft_;
};

}  // namespace sweepmap::analysis
