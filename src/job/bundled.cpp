#include "job/bundled.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/strings.hpp"

namespace sweepmap {

fs::path bundled_job(const std::string& name) {
  const fs::path folder = fs::canonical(bundled_folder() / "jobs");
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() != ".yaml") continue;
    if (entry.path().stem() == name) return entry.path();
    names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  const std::string hint = did_you_mean(name, names);
  throw InputError("{}: there is no such job{} Those that come with sweepmap are {}.", name, hint.empty() ? "." : hint,
                   join(names));
}

fs::path find_job(const fs::path& file_or_name) {
  const auto is_file = [](const fs::path& path) { return fs::exists(path) && !fs::is_directory(path); };
  if (file_or_name.has_parent_path() || file_or_name.has_extension() || is_file(file_or_name)) return file_or_name;
  // An edited copy must never be passed over for the original.
  for (const char* extension : {".yaml", ".yml"}) {
    if (fs::path copy = file_or_name.string() + extension; is_file(copy)) return copy;
  }
  return bundled_job(file_or_name);
}

}  // namespace sweepmap
