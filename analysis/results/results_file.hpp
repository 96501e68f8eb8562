// One of the files that a report is of.
#pragma once

#include <deque>

#include "job/yaml.hpp"
#include "store/results_reader.hpp"

namespace sweepmap::analysis {

struct ResultsFile {
  explicit ResultsFile(const fs::path& path) : reader(path) {}

  // A section of the job that is stored with it.
  [[nodiscard]] std::optional<Yaml> section(const std::string& key) const;
  // A report's name for one of its datasets, and back; the latter is empty if the file has no such set.
  [[nodiscard]] std::string shown_name(const std::string& stored) const;
  [[nodiscard]] std::string stored_name(const std::string& shown) const;

  ResultsReader reader;
  std::string name;                             // Tells it from the others.
  std::map<std::string, std::string> datasets;  // Shown names, by stored ones.
};

// Datasets of one name are one if they have the same rows, and no column of theirs differs. Otherwise the later is
// called NAME@JOB.
std::deque<ResultsFile> open_results(const std::vector<fs::path>& paths);

}  // namespace sweepmap::analysis
