// A dataset as it is stored: once per output folder, whatever the jobs call it.
#pragma once

#include "data/dataset.hpp"
#include "store/file_stamp.hpp"

namespace HighFive {
class Group;
}

namespace sweepmap {

// Does nothing if the file is there and intact.
void store_dataset(const fs::path& path, const Dataset& dataset);

// By its checksum, as HDF5 has none for texts. Nothing if there is no stamp beside the file to go by.
std::optional<bool> is_dataset_intact(const fs::path& path);

// Without ids, texts and columns. Throws InputError unless the file is intact.
Dataset load_labels(const fs::path& path);

// For the files of this folder. An import may lack the texts.
void write_dataset_group(HighFive::Group& group, const Dataset& dataset);

// With its stamp. A file that somebody has changed stays.
void remove_dataset_if_intact(const fs::path& path);

}  // namespace sweepmap
