// Numbers for each row of a dataset, which a plan works out from texts, columns or files that a trainer does not read.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

struct RowValues {
  std::size_t width = 1;
  std::vector<float> numbers;  // [row, width]

  [[nodiscard]] std::span<const float> of(std::size_t row) const {
    return std::span(numbers).subspan(row * width, width);
  }
  // Of a single column of whole numbers.
  [[nodiscard]] std::vector<std::int32_t> indices() const { return {numbers.begin(), numbers.end()}; }
  // A hash of the contents. It names their file, and stands for them in a run's id.
  [[nodiscard]] std::string key() const;
};

void write_row_values(const fs::path& path, const RowValues& values);
// Throws InputError if the file is damaged.
RowValues read_row_values(const fs::path& path);

}  // namespace sweepmap
