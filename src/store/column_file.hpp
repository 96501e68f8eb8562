// A plain HDF5 file of columns, for people's own notebooks.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

struct StoredColumn {
  std::variant<std::vector<double>, std::vector<std::int32_t>> values;
  std::vector<std::string> names;  // If the values index these, they become the attribute `names`.
};

// By their paths in the file.
void write_column_file(const fs::path& path, const std::map<std::string, StoredColumn>& columns);

}  // namespace sweepmap
