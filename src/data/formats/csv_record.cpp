#include "data/formats/csv_record.hpp"

#include <algorithm>

namespace sweepmap {

CsvRecord::State CsvRecord::unquote(std::string_view line, const Dialect& dialect) {
  for (;; line.remove_prefix(1)) {
    if (!is_open_) {
      if (dialect.is_spaced && !ends_.empty() && line.starts_with(' ')) line.remove_prefix(1);
      is_open_ = line.starts_with('"');
      if (is_open_) {
        ++quotes_.wrapped_fields;
        continue;
      }
      const std::string_view field = line.substr(0, line.find(dialect.delimiter));
      quotes_.stray = quotes_.stray || field.find('"') != std::string_view::npos;
      text_ += field;
      line.remove_prefix(field.size());
    } else {
      const std::size_t quote = line.find('"');
      text_ += line.substr(0, quote);
      if (quote == std::string_view::npos) return State::open;
      line.remove_prefix(quote + 1);
      if (line.starts_with('"')) {
        text_ += '"';
        quotes_.doubled = true;
        continue;
      }
      is_open_ = false;
      if (dialect.delimiter != ' ') line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    }
    ends_.push_back(text_.size());
    if (line.empty()) return State::complete;
    if (line.front() != dialect.delimiter) return State::malformed;
  }
}

CsvRecord::State CsvRecord::add_line(std::string_view line, const Dialect& dialect,
                                     std::vector<std::string_view>& fields) {
  fields.clear();
  if (!dialect.is_quoted) {
    for (std::size_t end = 0; (end = line.find(dialect.delimiter)) != std::string_view::npos;) {
      fields.push_back(line.substr(0, end));
      line.remove_prefix(end + 1);
      if (dialect.is_spaced && line.starts_with(' ')) line.remove_prefix(1);
    }
    fields.push_back(line);
    return State::complete;
  }
  if (is_open_) {
    text_ += '\n';
  } else {
    text_.clear();
    ends_.clear();
    quotes_ = {};
  }
  const State state = unquote(line, dialect);
  if (state != State::complete) return state;
  std::size_t start = 0;
  for (const std::size_t end : ends_) {
    fields.push_back(std::string_view(text_).substr(start, end - start));
    start = end;
  }
  return state;
}

}  // namespace sweepmap
