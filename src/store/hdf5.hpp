// For the files of this folder only, so that HighFive goes no further.
#pragma once

#include <highfive/highfive.hpp>

#include <functional>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "store/stored_remark.hpp"

namespace sweepmap {

// Builds the file in memory and writes it as any other. On a disk, HDF5 reports a failed write only when an object
// closes, where HighFive's destructors swallow it.
void write_hdf5(const fs::path& path, const std::function<void(HighFive::Group&)>& fill);

// The bytes that it would write.
std::string hdf5_image(const fs::path& path, const std::function<void(HighFive::Group&)>& fill);

// For a file that may not fit in memory. It too appears whole or not at all. `fill` must close what it opens.
void stream_hdf5(const fs::path& path, const std::function<void(HighFive::Group&)>& fill);

// Read-only, and without the file locks that some cluster file systems lack. Throws InputError.
HighFive::File open_hdf5(const fs::path& path);

// Also an empty list, which HighFive cannot write.
void write_names(HighFive::Group& group, const std::string& attribute, const std::vector<std::string>& names);

void write_remarks(HighFive::Group& root, const std::vector<StoredRemark>& remarks);

}  // namespace sweepmap
