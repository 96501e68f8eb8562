// No row is dropped or relabelled silently: it is an error, or counted in a remark.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/remark.hpp"
#include "data/dataset.hpp"
#include "data/source.hpp"

namespace sweepmap {

struct ReadDataset {
  Dataset dataset;
  std::size_t skipped_rows = 0;
  Remarks remarks;
  Words steps;  // What `where` and `threshold` did, for the tables.
};

// The first of the source's paths that exists, as it stands or with ".gz". It may be a folder or a pattern of shards.
std::optional<fs::path> find_file(const DatasetSource& source);
// What to tell the user when there is none.
std::string missing_file_message(const DatasetSource& source);

// Label names come out sorted, so the order of rows or of a job's keys does not change them.
ReadDataset read_dataset(const DatasetSource& source);

// "train.tsv:20": where a row has that column's cell. It reads the file again.
std::string place_of_cell(const DatasetSource& source, std::size_t row, const std::string& column);

}  // namespace sweepmap
