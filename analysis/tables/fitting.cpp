#include "analysis/tables/fitting.hpp"

#include <algorithm>
#include <span>

namespace sweepmap::analysis {
namespace {

constexpr std::size_t letters_on_a_page = 110;

// Each group of columns, a mean and its aspects, becomes one column with a line for each aspect.
Table folded(const Table& table) {
  const std::size_t level = table.headings.front().size() - 1;
  std::vector<Span> groups = spans_at(table, level - 1);
  groups.erase(groups.begin(), groups.begin() + static_cast<std::ptrdiff_t>(table.text_columns));
  Table narrow{.text_columns = table.text_columns};
  Words aspects;
  for (std::size_t i = 0; i < table.text_columns; ++i)
    narrow.headings.emplace_back(table.headings[i].begin() + 1, table.headings[i].end());
  for (const Span& group : groups) {
    Words& headings = narrow.headings.emplace_back(table.headings[group.first]);
    // The column of row counts has only its last heading.
    headings.erase(headings.front().empty() ? headings.begin() : headings.end() - 1);
    for (std::size_t i = 1; i < group.count; ++i) add_once(aspects, table.headings[group.first + i].back());
  }
  const auto fold = [&](const std::vector<TableCell>& row, std::vector<std::vector<TableCell>>& into) {
    std::vector<std::vector<TableCell>> lines(1 + aspects.size(), std::vector<TableCell>(narrow.headings.size()));
    std::copy_n(row.begin(), table.text_columns, lines.front().begin());
    for (std::size_t column = 0; column < groups.size(); ++column) {
      for (std::size_t i = 0; i < groups[column].count; ++i) {
        const std::size_t own = groups[column].first + i;
        lines[i == 0 ? 0 : 1 + add_once(aspects, table.headings[own].back())][table.text_columns + column] = row[own];
      }
    }
    for (std::size_t line = 0; line < lines.size(); ++line) {
      if (std::ranges::all_of(lines[line], &std::string::empty, &TableCell::text)) continue;
      if (line > 0) lines[line][table.text_columns - 1] = {.text = aspects[line - 1], .is_indented = true};
      into.push_back(std::move(lines[line]));
    }
  };
  for (const auto& row : table.rows) fold(row, narrow.rows);
  for (const auto& row : table.footer) fold(row, narrow.footer);
  return narrow;
}

// Columns that stay together.
std::vector<Span> groups_of(const Table& table, const std::vector<std::size_t>& widths, std::size_t room) {
  const auto has_means = [&](std::size_t column) {
    return std::ranges::any_of(table.rows, [&](const auto& row) { return row[column].entry >= 0; });
  };
  std::vector<Span> groups;
  for (const Span& top : spans_at(table, 0)) {
    const bool fits = width_under(top, widths) <= room;
    for (std::size_t column = std::max(top.first, table.text_columns); column < top.first + top.count; ++column) {
      if (groups.empty() || (has_means(column) && (column == top.first || !fits))) groups.push_back({.first = column});
      ++groups.back().count;
    }
  }
  return groups;
}

}  // namespace

std::vector<Table> split_by_width(const Table& table, std::size_t letters) {
  const std::vector<std::size_t> widths = column_widths(table);
  const std::size_t room = letters - std::min(letters / 2, width_under({.count = table.text_columns}, widths));
  std::vector<Span> parts{{.first = table.text_columns}};
  for (const Span& group : groups_of(table, widths, room)) {
    if (parts.back().count > 0 && width_under(parts.back(), widths) + width_under(group, widths) > room)
      parts.push_back({.first = group.first});
    parts.back().count += group.count;
  }
  std::vector<Table> tables;
  for (const Span& part : parts) {
    const auto cut = [&](auto& line) {
      line.resize(part.first + part.count);
      line.erase(line.begin() + static_cast<std::ptrdiff_t>(table.text_columns),
                 line.begin() + static_cast<std::ptrdiff_t>(part.first));
    };
    Table& own = tables.emplace_back(table);
    cut(own.headings);
    std::ranges::for_each(own.rows, cut);
    std::ranges::for_each(own.footer, cut);
    std::erase_if(own.rows, [&](const auto& row) {
      return parts.size() > 1 &&
             std::ranges::all_of(std::span(row).subspan(table.text_columns), &std::string::empty, &TableCell::text);
    });
  }
  return tables;
}

std::vector<Table> blocks_of(const Table& table) {
  if (width_under({.count = table.headings.size()}, column_widths(table)) <= letters_on_a_page) return {table};
  return split_by_width(table.has_aspects && table.headings.front().size() > 1 ? folded(table) : table,
                        letters_on_a_page);
}

}  // namespace sweepmap::analysis
