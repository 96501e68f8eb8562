#include "analysis/tables/table.hpp"

#include <algorithm>
#include <format>

#include "analysis/tables/escape.hpp"
#include "analysis/tables/fitting.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

constexpr std::size_t gap = 2;

std::size_t depth_of(const Table& table) { return table.headings.front().size(); }

std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

std::string padded(const std::string& text, std::size_t width) {
  return one_line(text) + std::string(width - std::min(width, width_of(text)), ' ');
}

std::string with_mark(const TableCell& cell) {
  return cell.mark.empty() ? cell.text : cell.text + " [" + cell.mark + "]";
}

std::string on_terminal(const TableCell& cell) {
  return cell.is_bold ? "*" + with_mark(cell) + "*" : (cell.is_indented ? "  " : "") + with_mark(cell);
}

std::string latex_cell(const TableCell& cell, bool is_number) {
  std::string text;
  for (const char c : latex_text(cell.text)) text += is_number && c == '-' ? "$-$" : std::string(1, c);
  if (cell.text == "-") text = "--";
  if (cell.is_indented) text = "\\quad " + text;
  if (cell.is_bold) text = "\\textbf{" + text + "}";
  return cell.mark.empty() ? text : std::format("{}\\textsuperscript{{{}}}", text, cell.mark);
}

std::string latex_headings(const Table& table) {
  std::string text;
  for (std::size_t level = 0; level < depth_of(table); ++level) {
    Words cells;
    std::string rules;
    for (const Span& span : spans_at(table, level)) {
      const std::string heading = latex_text(span.text);
      cells.push_back(span.count == 1 ? heading : std::format("\\multicolumn{{{}}}{{c}}{{{}}}", span.count, heading));
      if (span.count == 1 || heading.empty()) continue;
      rules += std::format("\\cmidrule(lr){{{}-{}}}", span.first + 1, span.first + span.count);
    }
    text += join(cells, " & ") + " \\\\" + rules + "\n";
  }
  return text;
}

std::string terminal_block(const Table& table) {
  const std::vector<std::size_t> widths = column_widths(table);
  std::string text;
  const auto end_line = [&] { text.erase(text.find_last_not_of(' ') + 1) += '\n'; };
  for (std::size_t level = 0; level < depth_of(table); ++level) {
    for (const Span& span : spans_at(table, level)) text += padded(span.text, width_under(span, widths));
    end_line();
  }
  for (const auto* rows : {&table.rows, &table.footer}) {
    if (!rows->empty()) text += std::string(width_under({.count = widths.size()}, widths) - gap, '-') + "\n";
    for (const auto& row : *rows) {
      for (std::size_t i = 0; i < row.size(); ++i) text += padded(on_terminal(row[i]), widths[i]);
      end_line();
    }
  }
  return text;
}

std::string latex_block(const Table& table) {
  std::string columns;
  for (std::size_t i = 0; i < table.headings.size(); ++i) {
    // A column of sentences must wrap.
    const auto is_long = [&](const auto& row) { return width_of(row[i].text) > 60; };
    columns += i >= table.text_columns ? "r" : std::ranges::any_of(table.rows, is_long) ? "p{0.3\\linewidth}" : "l";
  }
  // Shrunk if too wide, where graphicx is loaded.
  std::string text = std::format(
      "\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n"
      "\\begin{{tabular}}{{{}}}\n\\toprule\n{}",
      columns, latex_headings(table));
  for (const auto* rows : {&table.rows, &table.footer}) {
    if (!rows->empty()) text += "\\midrule\n";
    for (const auto& row : *rows) {
      Words cells;
      for (const TableCell& cell : row) cells.push_back(latex_cell(cell, cells.size() >= table.text_columns));
      text += join(cells, " & ") + " \\\\\n";
    }
  }
  return text + "\\bottomrule\n\\end{tabular}}\n";
}

}  // namespace

Table Table::of_text(const std::string& name, const std::string& title, const Words& headings) {
  Table table{.name = name, .title = title, .text_columns = headings.size()};
  for (const std::string& heading : headings) table.headings.push_back({heading});
  return table;
}

void Table::add_row(const Words& texts) {
  auto& row = rows.emplace_back();
  for (const std::string& text : texts) row.push_back({text});
}

std::vector<Span> spans_at(const Table& table, std::size_t level) {
  std::vector<Span> spans;
  for (std::size_t i = 0; i < table.headings.size(); ++i) {
    const Words& own = table.headings[i];
    const bool continues = i > table.text_columns && level + 1 < own.size() &&
                           std::equal(own.begin(), own.begin() + level + 1, table.headings[i - 1].begin());
    if (!continues) spans.push_back({own[level], i, 0});
    ++spans.back().count;
  }
  return spans;
}

std::size_t width_under(const Span& span, const std::vector<std::size_t>& widths) {
  std::size_t width = 0;
  for (std::size_t i = 0; i < span.count; ++i) width += widths[span.first + i];
  return width;
}

std::vector<std::size_t> column_widths(const Table& table) {
  std::vector<std::size_t> widths(table.headings.size());
  for (const auto* rows : {&table.rows, &table.footer}) {
    for (const auto& row : *rows) {
      for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(on_terminal(row[i])) + gap);
    }
  }
  for (std::size_t level = depth_of(table); level-- > 0;) {
    for (const Span& span : spans_at(table, level)) {
      const std::size_t width = width_under(span, widths);
      widths[span.first + span.count - 1] += std::max(width, width_of(span.text) + gap) - width;
    }
  }
  return widths;
}

std::string terminal_table(const Table& table) {
  Words blocks;
  for (const Table& block : blocks_of(table)) blocks.push_back(terminal_block(block));
  std::string text = one_line(table.title) + "\n" + join(blocks, "\n");
  for (const std::string& note : table.notes) text += one_line(note) + "\n";
  for (const Footnote& note : table.footnotes) text += std::format("[{}] {}\n", note.mark, one_line(note.text));
  return text;
}

std::string markdown_table(const Table& table) {
  Words headings;
  Words rules;
  for (Words levels : table.headings) {
    std::erase(levels, "");
    rules.emplace_back(headings.size() < table.text_columns ? ":--" : "--:");
    headings.push_back(markdown_text(join(levels, " / ")));
  }
  std::string text =
      std::format("### {}\n\n| {} |\n|{}|\n", markdown_text(table.title), join(headings, " | "), join(rules, "|"));
  for (const auto* rows : {&table.rows, &table.footer}) {
    for (const auto& row : *rows) {
      for (const TableCell& cell : row) {
        const std::string stars = cell.is_bold ? "**" : "";
        text += "| " + stars + markdown_text(with_mark(cell)) + stars + " ";
      }
      text += "|\n";
    }
  }
  for (const std::string& note : table.notes) text += "\n" + markdown_text(note) + "\n";
  for (const Footnote& note : table.footnotes)
    text += std::format("\n\\[{}\\] {}\n", note.mark, markdown_text(note.text));
  return text;
}

std::string csv_table(const Table& table) {
  Words fields;
  for (const Words& headings : table.headings) fields.push_back(headings.front());
  std::string text = csv_line(fields);
  for (const auto& row : table.rows) {
    std::ranges::transform(row, fields.begin(), &TableCell::text);
    text += csv_line(fields);
  }
  return text;
}

std::string latex_table(const Table& table) {
  std::string text = std::format(
      "% Needs "
      "\\usepackage{{booktabs}}.\n\\begin{{table}}\n\\centering\\small\n\\caption{{{}}}\n\\label{{tab:{}}}\\smallskip\n"
      "\\providecommand{{\\resizebox}}[3]{{#3}}\n",
      latex_text(table.title), table.name);
  Words blocks;
  for (const Table& block : blocks_of(table)) blocks.push_back(latex_block(block));
  text += join(blocks, "\\par\\medskip\n") + "\\par\\smallskip\\footnotesize\\raggedright\n";
  for (const std::string& note : table.notes) text += latex_text(note) + "\n";
  for (const Footnote& note : table.footnotes) {
    text += std::format("\\par\\textsuperscript{{{}}}{}\n", note.mark, latex_text(note.text));
  }
  return text + "\\end{table}\n";
}

}  // namespace sweepmap::analysis
