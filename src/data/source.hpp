#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

// How `sweepmap fetch` gets a dataset's file.
struct DatasetDownload {
  std::string url;     // Empty if it cannot.
  std::string sha256;  // Of what the address serves; optional.
  std::string member;  // The file within, if that is an archive.
  std::string path;    // Where it goes: the set's first path, as written.

  auto operator<=>(const DatasetDownload&) const = default;
};

// Where a dataset is and how to read it. Whatever is left empty is inferred.
struct DatasetSource {
  std::string name;
  std::string origin;           // Where it was declared or named: "jobs/mine.yaml:4".
  std::vector<fs::path> paths;  // The first that exists is read.

  std::string format;               // tsv, csv, jsonl, parquet or arrow
  std::string delimiter;            // One character.
  std::string quoting;              // csv or none
  std::string encoding;             // A name that iconv knows.
  std::vector<std::string> header;  // For a file that has none.
  std::string id, text_a, text_b, label;
  std::map<std::string, std::string> labels;  // From what the file says to a name.
  std::string task, positive;
  bool skip_bad_rows = false;
  std::string missing_text;                    // empty or skip
  std::string python_bytes;                    // decode or keep
  std::map<std::string, fs::path> side_files;  // More columns, each a file with a value per row.

  std::optional<std::size_t> rows;  // The official count.
  bool is_bundled = false;          // One of configs/datasets.
  std::string authors, licence, source;
  DatasetDownload download;

  auto operator<=>(const DatasetSource&) const = default;
};

}  // namespace sweepmap
