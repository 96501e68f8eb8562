// A results.h5 that links to no other file. Only one array at a time is in memory.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "store/results_reader.hpp"

namespace HighFive {
class Group;
}

namespace sweepmap {

// With all that the links of `from` lead to. Checksums are kept, and not verified.
void copy_results_whole(const ResultsReader& from, const fs::path& to);

class WholeResults {
 public:
  explicit WholeResults(HighFive::Group& root) : root_(root) {}

  void add_job(const std::string& job, const std::vector<std::string>& cells, const std::vector<StoredRemark>& remarks);
  void add_dataset(const std::string& name, const Dataset& dataset);
  // Before its rows and outputs.
  void add_run(const std::string& id, const StoredRun& run);
  void add_trained_rows(const std::string& run, const std::string& dataset, const Rows& rows);
  void add_outputs(const std::string& run, int epoch, const std::string& dataset, const StoredOutputs& outputs);

 private:
  HighFive::Group& root_;
};

void write_whole_results(const fs::path& path, const std::function<void(WholeResults&)>& fill);

}  // namespace sweepmap
