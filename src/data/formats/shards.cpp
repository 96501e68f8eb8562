#include "data/formats/shards.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "common/error.hpp"
#include "common/foreign_json.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

struct ShardName {
  std::string split;
  std::size_t index = 0, count = 0;
};

ShardName parse_shard_name(const fs::path& file) {
  const std::string name = file.filename();
  const std::size_t of = name.rfind("-of-");
  const std::size_t dash = of == std::string::npos || of == 0 ? std::string::npos : name.rfind('-', of - 1);
  if (dash == std::string::npos) return {.split = name};
  ShardName shard{.split = name.substr(0, dash)};
  if (std::from_chars(&name[dash + 1], &name[of], shard.index).ptr != &name[of]) return {.split = name};
  std::from_chars(&name[of + 4], name.data() + name.size(), shard.count);
  return shard;
}

std::vector<fs::path> matching_files(const fs::path& pattern) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(pattern.has_parent_path() ? pattern.parent_path() : ".", error)) {
    if (fnmatch(pattern.filename().c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0) {
      files.push_back(entry.path());
    }
  }
  // So that part-2 comes before part-10.
  std::ranges::sort(files, {}, [](const fs::path& file) { return std::pair(file.native().size(), file); });
  return files;
}

// Version 1 of `datasets` saved a split, a filter or a shuffle as all the rows and a list of those that count.
void refuse_selection(const nlohmann::json& saved, const fs::path& state) {
  for (const auto& [key, value] : saved.items()) {
    if (!key.starts_with("_indices") || value.empty()) continue;
    throw InputError(
        "{}: the dataset is a selection from its files, by an index file that sweepmap does not read. In Python, save "
        "it again with load_from_disk(OLD).flatten_indices().save_to_disk(NEW).",
        state.string());
  }
}

// The folder may hold other Arrow files too: what `map` has cached.
std::vector<fs::path> saved_files(const fs::path& state) {
  std::vector<fs::path> files;
  try {
    const nlohmann::json saved = parse_json_object(read_file(state), state);
    refuse_selection(saved, state);
    for (const auto& entry : saved.at("_data_files")) {
      files.push_back(state.parent_path() / fs::path(entry.at("filename").get<std::string>()).filename());
    }
  } catch (const nlohmann::json::exception&) {
    throw InputError("{}: damaged, as it does not list the dataset's files. Save the dataset again.", state.string());
  }
  return files;
}

void require_whole_split(const fs::path& path, const std::vector<fs::path>& files, bool is_folder) {
  std::set<std::string> splits;
  std::set<std::size_t> indices;
  std::size_t count = 0;
  for (const fs::path& file : files) {
    const ShardName shard = parse_shard_name(file);
    splits.insert(shard.split);
    indices.insert(shard.index);
    count = std::max(count, shard.count);
  }
  if (splits.size() > 1 && (is_folder || count > 0)) {
    throw InputError("{}: holds several sets ({}). Give one file, or a pattern such as train-*.parquet.", path.string(),
                     join({splits.begin(), splits.end()}));
  }
  if (count > 0 && (files.size() != count || indices.size() != count)) {
    throw InputError("{}: {}, but their names speak of {}. Copy the set again.", path.string(),
                     count_of(files.size(), "shard"), count);
  }
}

}  // namespace

bool names_shards(const fs::path& path) {
  std::error_code error;
  if (fs::exists(path, error)) return fs::is_directory(path, error);
  return path.filename().native().find('*') != std::string::npos && !matching_files(path).empty();
}

std::size_t shards_in_all(const fs::path& file) { return parse_shard_name(file).count; }

std::vector<fs::path> find_shards(const fs::path& path) {
  if (!names_shards(path)) return {path};
  const bool is_folder = fs::is_directory(path);
  if (is_folder && fs::exists(path / "dataset_dict.json")) {
    throw InputError("{}: holds several splits. Give the folder of one, such as {}.", path.string(),
                     (path / "train").string());
  }
  const bool is_saved = is_folder && fs::exists(path / "state.json");
  auto files = is_saved ? saved_files(path / "state.json") : matching_files(is_folder ? path / "*.parquet" : path);
  if (files.empty() && !is_saved) files = matching_files(path / "*.arrow");
  if (files.empty()) throw InputError("{}: a folder with no Parquet or Arrow files. Give a file.", path.string());
  if (!is_saved) require_whole_split(path, files, is_folder);
  return files;
}

}  // namespace sweepmap
