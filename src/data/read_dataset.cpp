#include "data/read_dataset.hpp"

#include <algorithm>
#include <set>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/columns.hpp"
#include "data/formats/shards.hpp"
#include "data/formats/table.hpp"
#include "data/label_reader.hpp"
#include "data/second_text.hpp"

namespace sweepmap {
namespace {

bool is_bytes_literal(std::string_view text) {
  return text.size() >= 3 && text[0] == 'b' && (text[1] == '\'' || text[1] == '"') && text.back() == text[1];
}

// Counts the rows that deserve a warning, and remembers the first.
struct Tally {
  std::size_t rows = 0;
  std::string first;

  void add(const TableReader& table) {
    if (rows++ == 0) first = table.where();
  }
  void warn(ReadDataset& read, std::string_view what) const {
    if (rows > 0) read.warnings.push_back(std::format("{}: {} ({} in all).", first, what, count_of(rows, "row")));
  }
};

// PAWS-QQP is distributed as positions of words in Quora's questions, under the very names of the finished files.
void refuse_token_positions(const Dataset& dataset, const std::string& file) {
  const auto is_positions = [](std::string_view text) {
    return text.find_first_not_of("0123456789/(),:") == text.npos;
  };
  if (!dataset.columns.contains("qid1") || !std::ranges::all_of(dataset.text_a, is_positions)) return;
  throw InputError("{}: holds word positions, not text. Make the text with qqp_generate_data.py from the PAWS authors.",
                   file);
}

// A spreadsheet's row of totals would otherwise add a class.
void refuse_class_without_text(const Dataset& dataset, const std::string& file) {
  std::set<std::int32_t> with_text{unlabelled};
  std::map<std::int32_t, std::size_t> without_text;
  for (std::size_t row = 0; row < dataset.size(); ++row) {
    if (dataset.text_a[row].empty() && dataset.second_text(row).value_or("").empty()) {
      without_text.emplace(dataset.label[row], row);
    } else {
      with_text.insert(dataset.label[row]);
    }
  }
  for (const auto& [label, row] : without_text) {
    if (with_text.contains(label)) continue;
    throw InputError("{}: only rows without text have the label '{}', such as id '{}'. If that is a total, delete it.",
                     file, dataset.labels.names[label], dataset.id[row]);
  }
}

void add_warnings(ReadDataset& read, const DatasetSource& source, const std::string& file) {
  const Dataset& dataset = read.dataset;
  const auto count_texts = [&](bool (*test)(std::string_view)) {
    return std::ranges::count_if(dataset.text_a, test) + std::ranges::count_if(dataset.text_b, test);
  };
  if (read.skipped_rows > 0) {
    read.warnings.push_back(std::format("{}: skipped {}.", file, count_of(read.skipped_rows, "malformed line")));
  }
  // The official counts of SNLI and MultiNLI leave out the rows on which the annotators disagreed.
  if (source.rows && *source.rows != dataset.size() && *source.rows != dataset.labelled_rows().size()) {
    read.warnings.push_back(
        std::format("{}: {}, but {} has {}.", file, count_of(dataset.size(), "row"), source.name, *source.rows));
  }
  if (const auto count = count_texts(is_bytes_literal); count > 0) {
    read.warnings.push_back(std::format(
        "{}: {} written as Python bytes, b'...'. The model will see the b and the quotes; decode them first.", file,
        count_of(count, "text")));
  }
}

}  // namespace

std::optional<fs::path> find_file(const DatasetSource& source) {
  for (const fs::path& path : source.paths) {
    for (const fs::path& candidate : {path, fs::path(path.string() + ".gz")}) {
      if (std::error_code error; fs::is_regular_file(candidate, error)) return candidate;
    }
    if (names_shards(path)) return path;
  }
  return std::nullopt;
}

std::string missing_file_message(const DatasetSource& source) {
  const std::vector<std::string> tried(source.paths.begin(), source.paths.end());
  const std::string advice = tried.empty() ? "Give the folder of your datasets with --data or SWEEPMAP_DATA"
                                           : std::format("Looked for {}; correct the path or --data", join(tried));
  const std::string source_text = source.source.empty() ? "" : " Source: " + source.source;
  return std::format("{}: no file for dataset '{}'. {}.{}", source.origin, source.name, advice,
                     source.download.url.empty() ? source_text : " `sweepmap fetch JOB --data DIR` downloads it.");
}

ReadDataset read_dataset(const DatasetSource& source) {
  const auto path = find_file(source);
  if (!path) throw InputError("{}", missing_file_message(source));
  TableReader table(*path, source);
  const ColumnRoles roles = find_column_roles(table, source);
  LabelReader labels(source, roles.label ? table.header()[*roles.label] : "",
                     roles.label && table.has_class_names(*roles.label));
  OtherColumns others(table, roles);
  SecondTextCheck second_text(table, roles);
  Tally null_texts;
  Tally null_labels;
  Tally no_texts;

  ReadDataset read{.warnings = rival_column_warnings(table, source, roles)};
  Dataset& dataset = read.dataset;
  for (std::vector<std::string_view> fields; table.next(fields);) {
    dataset.id.push_back(roles.id ? std::string(fields[*roles.id]) : std::to_string(dataset.text_a.size()));
    dataset.text_a.emplace_back(fields[roles.text_a]);
    if (roles.text_b) dataset.text_b.emplace_back(fields[*roles.text_b]);
    labels.add(roles.label ? fields[*roles.label] : "", table);
    others.add(fields);
    second_text.add(fields);
    const std::string_view a = fields[roles.text_a];
    const std::string_view b = fields[roles.text_b.value_or(roles.text_a)];
    if (is_absent(a) || is_absent(b)) {
      null_texts.add(table);
    } else if (a.empty() && b.empty()) {
      no_texts.add(table);
    }
    if (roles.label && is_absent(fields[*roles.label])) null_labels.add(table);
  }
  if (dataset.text_a.empty()) throw InputError("{}: there are no rows under the header.", path->string());

  const auto second_text_doubts = second_text.finish(table, path->string());
  labels.finish(dataset);
  if (no_texts.rows > 0) refuse_class_without_text(dataset, path->string());
  dataset.columns = others.finish();
  refuse_token_positions(dataset, path->string());
  for (const auto& [name, file] : source.side_files) {
    dataset.columns[name] = read_side_file(file, dataset.size(), source.encoding);
  }
  dataset.sha256 = hash_texts_and_labels(dataset);
  read.skipped_rows = table.skipped_rows();
  std::ranges::copy(second_text_doubts, std::back_inserter(read.warnings));
  std::ranges::copy(table.warnings(), std::back_inserter(read.warnings));
  null_texts.warn(read, "a text is null or missing, and is read as empty");
  null_labels.warn(read, "the label is null or missing, so the row is unlabelled");
  no_texts.warn(read, "a row has no text, and is kept");
  if (const auto doubt = labels.doubt()) read.warnings.push_back(std::format("{}: {}", path->string(), *doubt));
  add_warnings(read, source, path->string());
  if (!roles.label && source.label != "none") {
    read.warnings.push_back(std::format("{}: no column of labels among {}. Name it with label, or set label: none.",
                                        path->string(), join(table.header())));
  } else if (roles.label && dataset.labelled_rows().empty()) {
    read.warnings.push_back(std::format("{}: no row has a label. If that is right, set label: none.", path->string()));
  }
  return read;
}

}  // namespace sweepmap
