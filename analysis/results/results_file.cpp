#include "analysis/results/results_file.hpp"

#include <algorithm>
#include <cmath>

#include "common/words.hpp"

namespace sweepmap::analysis {
namespace {

// By their jobs, or else by as little of their paths as differs.
void name_files(std::deque<ResultsFile>& files) {
  for (std::size_t level = 0; level < 4; ++level) {
    Words names;
    for (ResultsFile& file : files) {
      const fs::path& path = file.reader.path();
      const std::optional<Yaml> job = file.section("name");
      file.name =
          Words{job ? job->text() : "results", path.stem(), fs::absolute(path).parent_path().filename(), path}[level];
      add_once(names, file.name);
    }
    if (names.size() == files.size()) return;
  }
}

bool is_same_column(const Column& one, const Column& other) {
  const auto* numbers = std::get_if<std::vector<double>>(&one);
  const auto* others = std::get_if<std::vector<double>>(&other);
  const auto is_same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  return numbers == nullptr || others == nullptr ? one == other : std::ranges::equal(*numbers, *others, is_same);
}

bool has_same_rows(const Dataset& one, const Dataset& other) {
  const auto agrees = [&](const auto& column) {
    return !other.columns.contains(column.first) || is_same_column(column.second, other.columns.at(column.first));
  };
  return std::ranges::all_of(one.columns, agrees) && one.sha256 == other.sha256 && one.label == other.label &&
         one.labels.names == other.labels.names && one.labels.task == other.labels.task &&
         one.labels.positive == other.labels.positive;
}

}  // namespace

std::optional<Yaml> ResultsFile::section(const std::string& key) const {
  const Yaml job = Yaml::parse(reader.job(), reader.path().string() + " (its job)").named("the job");
  for (const YamlEntry& entry : job.entries()) {
    if (entry.key == key) return entry.value;
  }
  return std::nullopt;
}

std::string ResultsFile::shown_name(const std::string& stored) const {
  return datasets.contains(stored) ? datasets.at(stored) : stored;
}

std::string ResultsFile::stored_name(const std::string& shown) const {
  const auto found = std::ranges::find(datasets, shown, [](const auto& entry) { return entry.second; });
  return found == datasets.end() ? "" : found->first;
}

std::deque<ResultsFile> open_results(const std::vector<fs::path>& paths) {
  std::deque<ResultsFile> files;
  for (const fs::path& path : paths) {
    const fs::path& opened = files.emplace_back(path).reader.path();
    if (std::ranges::count_if(files,
                              [&](const ResultsFile& file) { return fs::equivalent(file.reader.path(), opened); }) > 1)
      throw InputError("{}: given twice. Name each file once.", path.string());
  }
  if (files.size() > 1) name_files(files);
  for (auto file = files.begin(); file != files.end(); ++file) {
    for (const std::string& name : file->reader.dataset_names()) {
      const auto has_it = [&](const ResultsFile& earlier) { return earlier.datasets.contains(name); };
      const auto twin = std::find_if(files.begin(), file, [&](const ResultsFile& earlier) {
        return has_it(earlier) && std::all_of(files.begin(), file, [&](const ResultsFile& other) {
                 return !has_it(other) || other.shown_name(name) != earlier.shown_name(name) ||
                        has_same_rows(other.reader.dataset(name), file->reader.dataset(name));
               });
      });
      file->datasets[name] = twin != file                               ? twin->shown_name(name)
                             : std::any_of(files.begin(), file, has_it) ? name + "@" + file->name
                                                                        : name;
    }
  }
  return files;
}

}  // namespace sweepmap::analysis
