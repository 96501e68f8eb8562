// Views of memory that someone else owns. Making one costs nothing, so a step can make thousands.
#pragma once

#include <cstdint>

namespace sweepmap::engine {

struct Matrix {
  float* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = columns;

  [[nodiscard]] float* row(std::int64_t index) const { return data + index * stride; }
  [[nodiscard]] Matrix row_range(std::int64_t first, std::int64_t count) const {
    return {row(first), count, columns, stride};
  }
  [[nodiscard]] Matrix column_range(std::int64_t first, std::int64_t count) const {
    return {data + first, rows, count, stride};
  }
};

// A matrix as one side of a matmul.
struct Operand {
  Matrix matrix;
  bool is_transposed = false;

  [[nodiscard]] std::int64_t rows() const { return is_transposed ? matrix.columns : matrix.rows; }
  [[nodiscard]] std::int64_t columns() const { return is_transposed ? matrix.rows : matrix.columns; }
  [[nodiscard]] Operand row_range(std::int64_t first, std::int64_t count) const {
    return {is_transposed ? matrix.column_range(first, count) : matrix.row_range(first, count), is_transposed};
  }
  [[nodiscard]] Operand column_range(std::int64_t first, std::int64_t count) const {
    return {is_transposed ? matrix.row_range(first, count) : matrix.column_range(first, count), is_transposed};
  }
};

inline Operand plain(Matrix matrix) { return {matrix, false}; }
inline Operand transposed(Matrix matrix) { return {matrix, true}; }

// A vector is a matrix of one row. A frozen parameter has an empty gradient.
struct Parameter {
  Matrix value;
  Matrix gradient;
};

struct LayerNorm {
  Parameter scale;
  Parameter shift;  // May be empty.
  float eps = 0;
  bool centres = true;
};

}  // namespace sweepmap::engine
