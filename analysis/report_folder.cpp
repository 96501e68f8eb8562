#include "analysis/report_folder.hpp"

#include "common/error.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {

ReportFolder::ReportFolder(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error)
    throw InputError("{}: cannot make the report's folder: {}. Give another with --out.", path_.string(),
                     error.message());
}

fs::path ReportFolder::claim(const std::string& name) {
  written_.insert(name);
  return path_ / name;
}

void ReportFolder::remove_stale_files() {
  const fs::path list = path_ / ".files";
  const std::string earlier = fs::exists(list) ? read_file(list) : "";
  for (const std::string_view name : split(earlier, '\n')) {
    const bool is_here = name.find('/') == std::string_view::npos && fs::is_regular_file(path_ / name);
    if (is_here && !written_.contains(std::string(name))) fs::remove(path_ / name);
  }
  write_file(list, join({written_.begin(), written_.end()}, "\n") + "\n");
}

}  // namespace sweepmap::analysis
