#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "common/files.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace sweepmap {

// Of a dataset once it is decompressed. MultiNLI's training set, with its parses, is an eighth of this.
constexpr std::uint64_t most_data_bytes = std::uint64_t{4} << 30;

// The bytes of a file, gzipped or not.
class ByteReader {
 public:
  explicit ByteReader(fs::path path);

  // Appends the next block. False at the end. Throws InputError for a damaged or oversized file.
  bool append_to(std::string& bytes);
  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::uint64_t total_ = 0;
};

// All of them at once.
std::string read_unzipped(const fs::path& path);

}  // namespace sweepmap
