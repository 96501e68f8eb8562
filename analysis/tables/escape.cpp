#include "analysis/tables/escape.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>

#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

std::string replaced(std::string_view text, const std::map<char, std::string_view>& replacements) {
  std::string result;
  for (const char c : text) {
    const auto found = replacements.find(c);
    result += found == replacements.end() ? std::string_view(&c, 1) : found->second;
  }
  return result;
}

}  // namespace

std::string csv_field(std::string_view text) {
  const bool is_formula = text.size() > 1 && text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
  const std::string field = (is_formula ? "'" : "") + std::string(text);
  return field.find_first_of(",\"\r\n") == std::string::npos ? field : '"' + replaced(field, {{'"', "\"\""}}) + '"';
}

Words apart_from(Words axes, const Words& columns) {
  for (std::string& axis : axes) {
    if (has(columns, axis)) axis.insert(0, "axis_");
  }
  return axes + columns;
}

std::string csv_line(const Words& fields) {
  Words quoted;
  for (const std::string& field : fields) quoted.push_back(csv_field(field));
  return join(quoted, ",") + "\n";
}

std::string csv_number(double value) {
  std::string text;
  append_number(text, value);
  return text;
}

void append_number(std::string& text, double value) {
  if (std::isnan(value)) return;
  // A count of 100000 rows must not read 1e+05.
  const bool is_whole = std::abs(value) < 1e15 && value == std::floor(value);
  std::array<char, 32> digits{};
  const auto written = is_whole ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(value))
                                : std::to_chars(digits.begin(), digits.end(), value);
  text.append(digits.data(), written.ptr);
}

std::string html_text(std::string_view text) {
  return replaced(text, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}});
}

std::string latex_text(std::string_view text) {
  // After \\ or \midrule, a bare [ or * would be read as an argument.
  return replaced(one_line(text), {{'\\', "\\textbackslash{}"},
                                   {'~', "\\textasciitilde{}"},
                                   {'^', "\\textasciicircum{}"},
                                   {'<', "\\textless{}"},
                                   {'>', "\\textgreater{}"},
                                   {'|', "\\textbar{}"},
                                   {'{', "\\{"},
                                   {'}', "\\}"},
                                   {'&', "\\&"},
                                   {'%', "\\%"},
                                   {'$', "\\$"},
                                   {'#', "\\#"},
                                   {'_', "\\_"},
                                   {'[', "{[}"},
                                   {']', "{]}"},
                                   {'*', "{*}"}});
}

std::string markdown_text(std::string_view text) {
  const std::string line = one_line(text);
  const auto is_in_word = [&](std::size_t i) { return i < line.size() && std::isalnum(line[i] & 0xFF) != 0; };
  std::string result;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool is_markup = std::string_view("\\`*[]<>|&~$#").find(line[i]) != std::string_view::npos;
    if (is_markup || (line[i] == '_' && !(is_in_word(i - 1) && is_in_word(i + 1)))) result += '\\';
    result += line[i];
  }
  return result;
}

std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
  return line;
}

}  // namespace sweepmap::analysis
