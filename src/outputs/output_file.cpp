#include "outputs/output_file.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/foreign_json.hpp"
#include "common/strings.hpp"
#include "data/formats/bytes.hpp"
#include "data/formats/table.hpp"
#include "data/formats/text_layout.hpp"
#include "outputs/output_records.hpp"

namespace sweepmap {
namespace {

DatasetSource columns_of_outputs() { return {.is_of_outputs = true}; }

OutputFile read_table(const fs::path& path) {
  OutputRecords records(path);
  const DatasetSource source = columns_of_outputs();
  TableReader table(path, source);
  Json record;
  for (std::vector<std::string_view> fields; table.next(fields);) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      // As pandas calls its own nameless index on reading it.
      record[i == 0 && table.header()[i].empty() ? "Unnamed: 0" : table.header()[i]] = fields[i];
    }
    records.add(record, table.where());
  }
  OutputFile file = records.finish();
  file.remarks = table.remarks();
  return file;
}

bool has_title(const fs::path& path) {
  const TextLayout layout = find_layout(path, columns_of_outputs());
  return layout.title_lines > 0 && layout.header.size() > 1;
}

// pandas heads unnamed columns 0, 1, 2.
bool counts_from_zero(const std::vector<std::string>& fields) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] != std::to_string(i)) return false;
  }
  return true;
}

enum class Lines { json, scores, labels };

void read_lines(const fs::path& path, std::string_view text, Lines kind, OutputRecords& records) {
  std::size_t number = 0;
  for (const std::string_view whole : split(text, '\n')) {
    const std::string_view line = trim(whole);
    const std::string where = std::format("{}:{}", path.string(), ++number);
    if (line.empty() || (number == 1 && kind == Lines::labels && names_predictions(line))) continue;
    if (kind == Lines::json) records.add(parse_json(line, where), where);
    if (kind == Lines::scores) records.add(split_numbers(line), where);
    if (kind == Lines::labels) records.add(line, where);
  }
}

}  // namespace

OutputFile read_output_file(const fs::path& path) {
  // Whole, as a JSON array is one line however long it is.
  const std::string bytes = read_unzipped(path);
  if (bytes.starts_with("\x93NUMPY")) return read_npy(path, bytes);
  if (bytes.starts_with("PK\3\4") || bytes.starts_with('\x80')) {
    throw InputError("{}: an archive or a pickle. Save the array with numpy.save.", path.string());
  }
  const std::string_view text = std::string_view(bytes).substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  const std::string_view content = trim(text);
  const std::string_view first = trim(content.substr(0, content.find('\n')));
  const bool is_one_line = first.size() == content.size();
  const std::vector<std::string> fields = split_numbers(first.substr(0, 1 << 16));
  const bool are_numbers =
      std::ranges::all_of(fields, [](const auto& field) { return parse_score(field).has_value(); });

  OutputRecords records(path);
  if (first.starts_with('[') && (is_one_line || !first.ends_with(']'))) {
    std::size_t number = 0;
    for (const Json& record : parse_json(content, path.string())) {
      records.add(record, std::format("{}, record {}", path.string(), ++number));
    }
  } else if (first.starts_with('{')) {
    read_lines(path, text, Lines::json, records);
  } else if (fields.size() > 1 && are_numbers && !counts_from_zero(fields)) {
    read_lines(path, text, Lines::scores, records);
  } else if (first.find_first_of(",;\t") == first.npos && text.find('\0') == text.npos &&
             (content.find_first_of(",;\t") == content.npos || !has_title(path))) {
    read_lines(path, text, Lines::labels, records);
  } else {
    return read_table(path);
  }
  return records.finish();
}

}  // namespace sweepmap
