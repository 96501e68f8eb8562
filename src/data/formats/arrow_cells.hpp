// What sweepmap-arrow writes: cells, each a kind, its text and a NUL. The header's come first, then each row's.
// After a failure, whatever follows the last NUL is the reason.
#pragma once

namespace sweepmap::arrow_cell {

constexpr char column = 'c';
constexpr char nested_column = 'l';
constexpr char inner_column = 'f';  // A field of a struct.
constexpr char class_column = 'k';  // Its values are the names of classes, and empty for no class.
// To write Parquet, it reads cells of the same form. A header's cell then says of what type its column is.
constexpr char integer_column = 'i';
constexpr char number_column = 'd';
constexpr char boolean_column = 'b';  // Its values are 0 and 1.
constexpr char value = 'v';
constexpr char null = 'n';

// If the system refuses a write, the exit status is errno more than this.
constexpr int system_error = 128;

}  // namespace sweepmap::arrow_cell
