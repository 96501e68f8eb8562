// For the files of this folder only: arrays with checksums.
#pragma once

#include "store/hdf5.hpp"

namespace sweepmap {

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
  if (shape[0] == 0) return group.createDataSet<T>(name, HighFive::DataSpace(shape));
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

}  // namespace sweepmap
