// A table as it is printed, in plain text that each format escapes for itself.
#pragma once

#include <string>
#include <vector>

#include "common/words.hpp"

namespace sweepmap::analysis {

struct TableCell {
  std::string text;
  std::string mark;  // The letter of a footnote.
  int entry = -1;    // Its place in the summary, if it shows a mean.
  bool is_bold = false;
};

struct Footnote {
  std::string mark, text;
};

struct Table {
  std::string name, title;
  std::vector<Words> headings;   // Of each column, from the top; all of one depth.
  std::size_t text_columns = 0;  // Those at the left, which hold no numbers.
  std::vector<std::vector<TableCell>> rows;
  std::vector<std::vector<TableCell>> footer;
  Words notes;
  std::vector<Footnote> footnotes;
};

// Neighbouring columns under one heading.
struct Span {
  std::string text;
  std::size_t first = 0, count = 0;
};

std::vector<Span> spans_at(const Table& table, std::size_t level);

// Tables of about that many letters a line at most, each with the text columns. A mean stays with what is said of it.
std::vector<Table> split_by_width(const Table& table, std::size_t letters);

std::string terminal_table(const Table& table);
std::string markdown_table(const Table& table);
// For a table with one line of headings and no footer.
std::string csv_table(const Table& table);
// Needs booktabs.
std::string latex_table(const Table& table);

}  // namespace sweepmap::analysis
