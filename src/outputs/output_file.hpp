// What another trainer wrote of one dataset at one epoch, before it meets the dataset.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"
#include "common/remark.hpp"

namespace sweepmap {

// Each list has an entry for every record, or is empty.
struct OutputFile {
  fs::path path;
  std::size_t records = 0;
  std::string id_column;
  std::vector<std::string> ids, rows, gold;
  std::vector<std::string> predicted;                      // If there are no scores.
  std::vector<float> scores;                               // [record, class]: logits or probabilities.
  std::vector<std::string> classes;                        // If the file names them.
  std::map<std::string, std::vector<std::string>> others;  // The fields that have no part, such as texts.
  bool says_probabilities = false;                         // By the names of its fields.
  Remarks remarks;

  [[nodiscard]] std::size_t width() const { return scores.size() / records; }
};

// NumPy's .npy, JSON, JSON lines, a table, or bare lines; gzipped or not. Throws InputError, also if it is empty.
OutputFile read_output_file(const fs::path& path);

// Of a file that starts as NumPy's do.
OutputFile read_npy(const fs::path& path, std::string_view bytes);

}  // namespace sweepmap
