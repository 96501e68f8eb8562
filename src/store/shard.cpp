#include "store/shard.hpp"

#include <algorithm>

#include "store/hdf5.hpp"

namespace sweepmap {
namespace {

// HDF5 then refuses damaged values to every reader, h5py included.
struct Checksummed {
  std::vector<hsize_t> chunk;

  void apply(hid_t list) const {
    H5Pset_chunk(list, static_cast<int>(chunk.size()), chunk.data());
    H5Pset_fletcher32(list);
  }
};

template <typename T>
HighFive::DataSet write_rows(HighFive::Group& group, const std::string& name, const T* values,
                             const std::vector<std::size_t>& shape) {
  // Chunks are of one size, as the last takes its full room however few rows it holds.
  constexpr std::size_t most_rows = 1 << 16;
  const std::size_t chunks = (shape[0] + most_rows - 1) / most_rows;
  Checksummed layout{{shape.begin(), shape.end()}};
  layout.chunk[0] = (shape[0] + chunks - 1) / chunks;
  HighFive::DataSetCreateProps properties;
  properties.add(layout);
  HighFive::DataSet stored = group.createDataSet<T>(name, HighFive::DataSpace(shape), properties);
  stored.write_raw(values);
  return stored;
}

}  // namespace

FileStamp write_shard(const fs::path& path, const std::map<std::string, Logits>& logits) {
  write_hdf5(path, [&](HighFive::Group& root) {
    for (const auto& [data, set] : logits) {
      const std::size_t classes = set.classes.size();
      auto stored = write_rows(root, data + "/logits", set.values.data(), {set.values.size() / classes, classes});
      stored.createAttribute("classes", set.classes);
      stored.createAttribute("head", set.head);
      stored.createAttribute("recorded", std::string(set.during ? "during" : "after_epoch"));
    }
  });
  return stamp_of(path);
}

FileStamp write_row_lists(const fs::path& path, const std::map<std::string, Rows>& lists) {
  write_hdf5(path, [&](HighFive::Group& root) {
    for (const auto& [place, rows] : lists) write_rows(root, place, rows.data(), {rows.size()});
  });
  return stamp_of(path);
}

std::string hdf5_version() { return H5_VERSION; }

}  // namespace sweepmap
