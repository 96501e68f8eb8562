// A table on its way to a CSV or Parquet file, which appears whole or not at all.
#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "common/files.hpp"
#include "common/words.hpp"
#include "data/dataset.hpp"

namespace sweepmap::exchange {

// A missing number is empty.
std::string cell_text(const Column& column, std::size_t row);

class TableWriter {
 public:
  enum class Type { text, integer, number, boolean };
  using Field = std::optional<std::string>;  // Nothing for null. A boolean is 0 or 1.

  // The format is that of the path's ending. Throws InputError for any but .csv and .parquet.
  TableWriter(const fs::path& path, const Words& names, const std::vector<Type>& types);

  void add(const std::vector<Field>& row);
  void commit();

 private:
  void flush();

  fs::path path_;
  PendingFile file_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> arrow_{nullptr, ::pclose};  // Null for CSV.
  std::string unwritten_;
};

}  // namespace sweepmap::exchange
