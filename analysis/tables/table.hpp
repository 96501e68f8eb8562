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
  bool is_indented = false;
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
  bool has_aspects = false;  // The lowest headings say what of a mean each column is.

  static Table of_text(const std::string& name, const std::string& title, const Words& headings);
  void add_row(const Words& texts);
};

// Neighbouring columns under one heading.
struct Span {
  std::string text;
  std::size_t first = 0, count = 0;
};

std::vector<Span> spans_at(const Table& table, std::size_t level);

// In letters, with the gap that follows each column.
std::vector<std::size_t> column_widths(const Table& table);
std::size_t width_under(const Span& span, const std::vector<std::size_t>& widths);

std::string terminal_table(const Table& table);
std::string markdown_table(const Table& table);
// For a table with one line of headings and no footer.
std::string csv_table(const Table& table);
// Needs booktabs.
std::string latex_table(const Table& table);

}  // namespace sweepmap::analysis
