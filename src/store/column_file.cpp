#include "store/column_file.hpp"

#include "store/hdf5.hpp"

namespace sweepmap {

void write_column_file(const fs::path& path, const std::map<std::string, StoredColumn>& columns) {
  write_hdf5(path, [&](HighFive::Group& root) {
    for (const auto& [place, column] : columns) {
      auto stored = std::visit([&](const auto& values) { return root.createDataSet(place, values); }, column.values);
      if (!column.names.empty()) stored.createAttribute("names", column.names);
    }
  });
}

}  // namespace sweepmap
