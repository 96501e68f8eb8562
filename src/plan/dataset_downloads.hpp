// Gets a dataset's file: as it is published or, for PAWS-QQP, by rebuilding it from what is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/source.hpp"
#include "hub/published_file.hpp"

namespace sweepmap {

class DatasetDownloads {
 public:
  explicit DatasetDownloads(fs::path data_folder) : data_folder_(std::move(data_folder)) {}

  // Writes the set's first path. Throws InputError if the file cannot be had, or is not the one expected.
  void get(const DatasetSource& source, std::vector<std::string>& warnings);

 private:
  void place(const DatasetAddress& address, const fs::path& target);
  // From the first address that serves it. With `file`, an address's member is the folder that holds that.
  void place_any(const std::vector<DatasetAddress>& addresses, const fs::path& target, std::string_view file = "");
  void rebuild(const DatasetSource& source, std::vector<std::string>& warnings);

  fs::path data_folder_;
  // One at a time, as processes that held several locks could wait for each other.
  std::optional<PublishedFile> current_;
  DatasetAddress current_address_;
};

}  // namespace sweepmap
