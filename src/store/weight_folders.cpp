#include "store/weight_folders.hpp"

#include "common/ownership.hpp"
#include "common/strings.hpp"

namespace sweepmap {

WeightFolders find_weight_folders(const RunFolder& folder, int last_epoch) {
  WeightFolders found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder.path, absent)) {
    const std::string name = entry.path().filename();
    if (!name.ends_with("_weights")) continue;
    if (!fs::exists(entry.path() / weights_name::model) && !fs::exists(entry.path() / weights_name::adapter)) continue;
    if (name == weights_name::last) found[name] = last_epoch;
    if (!fs::exists(entry.path() / weights_name::epoch)) continue;
    const double number = parse_number(trim(read_file(entry.path() / weights_name::epoch))).value_or(0);
    const int epoch = number >= 1 && number <= last_epoch ? static_cast<int>(number) : 0;
    if (epoch > 0 && (name == weights_name::best || name == weights_name::of_epoch(epoch))) found[name] = epoch;
  }
  return found;
}

bool is_unchanged_weights_file(const fs::path& file) {
  const fs::path list = file.parent_path() / weights_name::checksums;
  const std::string name = file.filename();
  return fs::exists(list) && (file == list || name == weights_name::epoch || Manifest(list).vouch_for(name));
}

}  // namespace sweepmap
