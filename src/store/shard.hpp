// The HDF5 files of one run. They know a dataset by its hash: only results.h5 gives it a name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "store/file_stamp.hpp"

namespace sweepmap {

struct Logits {
  std::vector<float> values;  // [row, class]; NaN where not recorded.
  std::vector<std::string> classes;
  int head = 0;
  bool during = false;
};

// One epoch's logits, by dataset.
FileStamp write_shard(const fs::path& path, const std::map<std::string, Logits>& logits);
std::vector<float> read_shard(const fs::path& path, const std::string& data);

// Lists of rows, by their place in the file: "removed/<dataset>".
FileStamp write_row_lists(const fs::path& path, const std::map<std::string, Rows>& lists);

// Of the library that writes them.
std::string hdf5_version();

}  // namespace sweepmap
