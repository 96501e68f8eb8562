#include "store/results_contents.hpp"

#include <algorithm>

#include "store/hdf5.hpp"

namespace sweepmap {

std::optional<ResultsContents> read_contents(const fs::path& results) {
  try {
    ResultsContents contents;
    const HighFive::File file = open_hdf5(results);
    contents.job = file.getAttribute("job").read<std::string>();
    const HighFive::Group runs = file.getGroup("runs");
    for (const std::string& id : runs.listObjectNames()) {
      const HighFive::Group run = runs.getGroup(id);
      contents.specs.emplace(id, Json::parse(run.getAttribute("spec").read<std::string>()));
      if (!run.hasAttribute("scored_by")) continue;
      std::ranges::copy(run.getAttribute("scored_by").read<std::vector<std::string>>(),
                        std::back_inserter(contents.scorings));
    }
    const HighFive::Group datasets = file.getGroup("datasets");
    for (const std::string& name : datasets.listObjectNames()) {
      if (datasets.getLinkType(name) != HighFive::LinkType::External) return std::nullopt;
      const HighFive::Group dataset = datasets.getGroup(name);
      contents.hashes.emplace(fs::path(dataset.getFile().getName()).stem(),
                              dataset.getAttribute("sha256").read<std::string>());
    }
    return contents;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::vector<fs::path> results_files_in(const OutputFolder& out) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& job : fs::directory_iterator(out.path, absent)) {
    if (job.path() == out.run("").path.parent_path()) continue;
    for (const auto& file : fs::directory_iterator(job, absent)) {
      if (file.path().filename().string().starts_with("results.") && file.path().extension() == ".h5" &&
          file.is_regular_file())
        files.push_back(file);
    }
  }
  std::ranges::sort(files);
  return files;
}

std::map<std::string, Json> read_stored_specs(const OutputFolder& out) {
  std::map<std::string, Json> specs;
  for (const fs::path& file : results_files_in(out)) {
    if (auto contents = read_contents(file)) specs.merge(contents->specs);
  }
  return specs;
}

}  // namespace sweepmap
