// What sweepmap-arrow writes: cells, each a kind, its text and a NUL. The header's come first, then each row's.
// After a failure, whatever follows the last NUL is the reason.
#pragma once

namespace sweepmap::arrow_cell {

constexpr char column = 'c';
constexpr char nested_column = 'l';
constexpr char class_column = 'k';  // Its values are the names of classes, and empty for no class.
constexpr char value = 'v';
constexpr char null = 'n';

}  // namespace sweepmap::arrow_cell
