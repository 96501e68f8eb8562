// Users' text stays text, in every format.
#pragma once

#include <string>
#include <string_view>

#include "common/words.hpp"

namespace sweepmap::analysis {

// Quoted as RFC 4180 asks. Text that a spreadsheet would run as a formula gets an apostrophe before it.
std::string csv_field(std::string_view text);
std::string csv_line(const Words& fields);
// A header of axes and then `columns`. An axis that has a column's name gets "axis_" before it.
Words apart_from(Words axes, const Words& columns);
// The shortest digits that read back as the same number; empty for NaN.
std::string csv_number(double value);
void append_number(std::string& text, double value);

std::string html_text(std::string_view text);
std::string latex_text(std::string_view text);
std::string markdown_text(std::string_view text);
// With a space for each control character.
std::string one_line(std::string_view text);

}  // namespace sweepmap::analysis
