#include "data/formats/text_layout.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/column_names.hpp"
#include "data/formats/lines.hpp"
#include "data/formats/records.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t most_title_lines = 20;

// A line, taken as the header under one delimiter.
struct HeaderGuess {
  std::vector<std::string> names;
  Dialect dialect;
  std::size_t known = 0;
};

HeaderGuess guess_header(const std::string& line, char delimiter, const DatasetSource& source) {
  HeaderGuess guess{.dialect = {.delimiter = delimiter, .is_quoted = source.quoting != "none"}};
  std::vector<std::string_view> fields;
  CsvRecord record;
  record.add_line(line, {.delimiter = delimiter}, fields);
  guess.dialect.is_spaced = delimiter != '\t' && source.header.empty() && fields.size() > 1 &&
                            !fields.front().starts_with(' ') && !fields.back().ends_with(' ') &&
                            std::all_of(fields.begin() + 1, fields.end(), [](auto f) { return f.starts_with(' '); });
  if (record.add_line(line, guess.dialect, fields) != CsvRecord::State::complete) {
    guess.dialect.is_quoted = false;
    record.add_line(line, guess.dialect, fields);
  }
  guess.dialect.is_quoted = guess.dialect.is_quoted && record.quotes().wrapped_fields > 0;
  fields.resize(std::min(fields.size(), most_columns + 1));
  for (const std::string_view name : fields) {
    guess.names.emplace_back(trim(name));
    guess.known += is_known_column(name, source);
  }
  return guess;
}

// The first is for a file of one column.
std::string possible_delimiters(const fs::path& path, const DatasetSource& source) {
  if (!source.delimiter.empty()) return source.delimiter;
  if (source.format == "tsv") return "\t";
  const fs::path name = lower_case(path.filename().string());
  const bool is_csv = source.format == "csv" || (name.extension() == ".gz" ? name.stem() : name).extension() == ".csv";
  return is_csv ? ",\t;|" : "\t,;|";
}

HeaderGuess best_header(const std::string& line, std::string_view delimiters, const DatasetSource& source) {
  const auto merit = [](const HeaderGuess& guess) {
    return std::tuple(guess.known, guess.dialect.delimiter == '\t' && guess.names.size() > 1, guess.names.size());
  };
  HeaderGuess best;
  for (const char delimiter : delimiters) {
    HeaderGuess guess = guess_header(line, delimiter, source);
    if (merit(guess) > merit(best)) best = std::move(guess);
  }
  return best;
}

std::size_t filled_cells(const HeaderGuess& guess) { return guess.names.size() - std::ranges::count(guess.names, ""); }

// A line above the header must have fewer cells than it, so that a row never passes for a title.
TextLayout find_header(LineReader& lines, std::string_view delimiters, const DatasetSource& source) {
  TextLayout layout;
  std::size_t most_known = 0;
  std::vector<std::string> above;
  for (std::string line; most_known < 2 && above.size() <= most_title_lines && lines.next(line);) {
    if (line.find_first_not_of(" \t,;|\"") == std::string::npos) continue;
    const HeaderGuess guess = best_header(line, delimiters, source);
    const auto is_title = [&](const std::string& other) {
      const HeaderGuess cells = guess_header(other, guess.dialect.delimiter, source);
      // The commas of a sentence make no cells.
      const bool is_comment = other.starts_with("# ") && guess.known >= 2;
      return is_comment || filled_cells(cells) < filled_cells(guess);
    };
    if (above.empty() || (guess.known > most_known && std::ranges::all_of(above, is_title))) {
      layout = {
          .header = guess.names, .header_line = lines.number(), .title_lines = above.size(), .dialect = guess.dialect};
      most_known = guess.known;
    }
    above.push_back(line);
  }
  return layout;
}

char delimiter_of_rows(LineReader& lines, std::string_view delimiters, const DatasetSource& source) {
  std::string line;
  while (lines.next(line) && trim(line).empty()) continue;
  if (source.header.size() == 1) return delimiters.front();
  if (line.find('\t') != std::string::npos && delimiters.find('\t') != std::string_view::npos) return '\t';
  for (const char delimiter : delimiters) {
    if (guess_header(line, delimiter, source).names.size() == source.header.size()) return delimiter;
  }
  return delimiters.front();
}

}  // namespace

TextLayout find_layout(const fs::path& path, const DatasetSource& source) {
  LineReader lines(path, source.encoding);
  const std::string delimiters = possible_delimiters(path, source);
  TextLayout layout{.header = source.header};
  if (source.header.empty()) {
    layout = find_header(lines, delimiters, source);
    if (layout.header.empty()) throw InputError("{}: the file is empty.", path.string());
  } else {
    layout.dialect.delimiter = delimiter_of_rows(lines, delimiters, source);
  }
  if (!source.quoting.empty()) {
    layout.dialect.is_quoted = source.quoting == "csv";
  } else if (layout.dialect.delimiter != '\t' || source.format == "csv") {
    layout.dialect.is_quoted = true;
  } else {
    layout.is_quoting_settled = layout.dialect.is_quoted;
  }
  return layout;
}

Quoting find_quoting(const fs::path& path, const std::string& encoding, const TextLayout& layout) {
  const std::size_t columns = layout.header.size();
  LineReader lines(path, encoding);
  CsvRecord record;
  std::vector<std::string_view> fields;
  auto state = CsvRecord::State::complete;
  bool is_needed = false;  // Whether some line is no row without quoting.
  bool is_likely = false;
  bool joins_rows = false;
  bool lines_fit = true;      // Whether each line of the record is a row without quoting.
  bool has_bare_row = false;  // One without any quote.
  std::size_t start = 0;

  for (std::string line; lines.next(line);) {
    if (state == CsvRecord::State::complete) {
      if (lines.number() <= layout.header_line || trim(line).empty()) continue;
      if (line.find('"') == std::string::npos) {
        has_bare_row = true;
        continue;
      }
      lines_fit = true;
      start = lines.number();
    }
    lines_fit = lines_fit && (trim(line).empty() || std::cmp_equal(std::ranges::count(line, '\t') + 1, columns));
    state = record.add_line(line, {.is_quoted = true}, fields);
    const CsvRecord::Quotes& quotes = record.quotes();
    if (state == CsvRecord::State::malformed || quotes.stray || record.bytes() > LineReader::longest_line) {
      return Quoting::none;
    }
    if (state == CsvRecord::State::open) continue;
    if (fields.size() != columns) return Quoting::none;
    const bool all_are_wrapped = columns > 2 && quotes.wrapped_fields == columns;
    is_needed = is_needed || !lines_fit;
    is_likely = is_likely || quotes.doubled || all_are_wrapped;
    joins_rows = joins_rows || lines.number() > start;
  }
  if (state == CsvRecord::State::open) return Quoting::none;
  if (is_needed || (is_likely && !joins_rows)) return Quoting::csv;
  return is_likely || (!has_bare_row && !joins_rows) ? Quoting::ambiguous : Quoting::needless;
}

}  // namespace sweepmap
