// TSV and CSV.
#include <algorithm>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/formats/lines.hpp"
#include "data/formats/records.hpp"
#include "data/formats/text_layout.hpp"

namespace sweepmap {
namespace {

// MultiNLI and SNLI list each annotator's label, in as many of label1 to label5 as a row needs.
constexpr std::size_t most_annotators = 5;

bool is_annotator_column(std::string_view name) {
  return name.size() == 6 && name.starts_with("label") && name[5] >= '1' && name[5] <= '5';
}

bool is_blank(std::string_view field) { return trim(field).empty(); }

bool is_open_quote(std::string_view field) { return field.starts_with('"') && !field.ends_with('"'); }

// A spreadsheet or pandas wraps a field that holds a quote, and doubles the quote.
bool is_csv_quoted(std::string_view text) {
  return text.size() >= 4 && text.front() == '"' && text.back() == '"' &&
         text.substr(1, text.size() - 2).find("\"\"") != std::string_view::npos;
}

class DelimitedRecords : public Records {
 public:
  DelimitedRecords(const fs::path& path, const DatasetSource& source)
      : path_(path),
        encoding_(source.encoding),
        skip_bad_rows_(source.skip_bad_rows),
        layout_(find_layout(path, source)),
        lines_(path, source.encoding),
        first_line_(layout_.header_line),
        doubts_quotes_(!layout_.is_quoting_settled) {
    header = layout_.header;
    while (lines_.number() < layout_.header_line && lines_.next(line_)) continue;
    if (layout_.title_lines > 0) {
      remarks.emplace_back(lines_.where(), std::format("took line {} as the header, and left out {} above it.",
                                                       lines_.number(), count_of(layout_.title_lines, "line")));
    }
  }

  [[nodiscard]] std::string where() const override { return lines_.where(first_line_); }

  bool next(std::vector<std::string_view>& fields) override {
    while (read_record(fields)) {
      if (std::ranges::all_of(fields, is_blank)) continue;
      if (header.size() > 1 && std::ranges::equal(fields, header)) {
        throw InputError("{}: the header again, as if files were joined or it were also set with header. Keep one.",
                         where());
      }
      if (first_width_ == 0) first_width_ = fields.size();
      if (fit_to_header(fields)) {
        has_rows_ = true;
        if (doubts_quotes_) remark_on_kept_quotes(fields);
        return true;
      }
      if (!skip_bad_rows_) refuse_width(fields);
      skipped_rows += lines_.number() - first_line_ + 1;
    }
    return false;
  }

 private:
  bool read_record(std::vector<std::string_view>& fields) {
    if (!lines_.next(line_)) return false;
    first_line_ = lines_.number();
    if (!layout_.is_quoting_settled && line_.find('"') != std::string::npos) settle_quoting();
    for (;;) {
      const CsvRecord::State state = record_.add_line(line_, layout_.dialect, fields);
      if (state == CsvRecord::State::complete) return true;
      if (state == CsvRecord::State::malformed) refuse_quote("text follows a closing quote");
      if (record_.bytes() > LineReader::longest_line || !lines_.next(line_)) {
        refuse_quote("a quote is never closed; the file may be cut short");
      }
    }
  }

  // Put off until the first quote, as the rows before it read the same either way.
  void settle_quoting() {
    const Quoting quoting = find_quoting(path_, encoding_, layout_);
    layout_.is_quoting_settled = true;
    layout_.dialect.is_quoted = quoting == Quoting::csv;
    doubts_quotes_ = quoting == Quoting::none;
    if (quoting == Quoting::ambiguous) {
      throw InputError("{}: its quotes may be text or CSV quoting. Set quoting: none or csv, under datasets.", where());
    }
    if (quoting == Quoting::needless) {
      remarks.emplace_back(
          where(), "the quotes around some texts are kept, as CSV would need none there. Set quoting: none or csv.");
    }
  }

  void remark_on_kept_quotes(const std::vector<std::string_view>& fields) {
    if (std::ranges::none_of(fields, is_csv_quoted)) return;
    doubts_quotes_ = false;
    remarks.emplace_back(where(),
                         "a text looks like CSV quoting (\"\"), but other quotes do not, so all are kept as text. Set "
                         "quoting: none or csv.");
  }

  bool fit_to_header(std::vector<std::string_view>& fields) {
    const std::size_t width = header.size();
    // Spare delimiters at the end are harmless only if the rows agree on them.
    const bool is_as_first = fields.size() == first_width_;
    if (has_spare_delimiters_ && fields.size() == width) {
      throw InputError("{}: no spare delimiter ends this row, as it does the first. A text there may hold one.",
                       where());
    }
    if (fields.size() < width) {
      const auto may_lack = [&](auto& name) { return is_annotator_column(name) || (name.empty() && is_as_first); };
      if (!std::all_of(header.begin() + std::ssize(fields), header.end(), may_lack)) return false;
    } else if (fields.size() > width && width >= 2 && header[width - 2] == "label1" && header.back() == "gold_label") {
      // GLUE's SNLI names one annotator in its header, lists up to five, and puts the gold label last.
      if (fields.size() >= width + most_annotators || is_blank(fields.back())) return false;
      fields[width - 1] = fields.back();
    } else if (fields.size() > width) {
      if (!is_as_first || !std::all_of(fields.begin() + std::ssize(header), fields.end(), is_blank)) return false;
      has_spare_delimiters_ = true;
    }
    fields.resize(width, "");
    return true;
  }

  [[noreturn]] void refuse_quote(std::string_view cause) const {
    throw InputError("{}: {}. Double each quote within a quoted field, or set quoting: none if quotes are text.",
                     where(), cause);
  }

  // What to try before bad_rows, which would lose rows that are sound.
  [[nodiscard]] std::string_view likelier_cause(const std::vector<std::string_view>& fields) const {
    const bool starts_with_name = parse_number(fields.front()) || line_.starts_with('"');
    if (!has_rows_ && fields.size() == header.size() + 1 && starts_with_name &&
        std::ranges::none_of(fields, is_open_quote)) {
      return "If each row starts with its name, as from R's write.table, save with row.names = FALSE";
    }
    const bool has_plain_quotes = !layout_.dialect.is_quoted && line_.find('"') != std::string::npos;
    return has_plain_quotes ? "If quotes wrap fields, as from pandas, set quoting: csv" : "";
  }

  [[noreturn]] void refuse_width(const std::vector<std::string_view>& fields) const {
    const std::size_t width = fields.size();
    const char delimiter = layout_.dialect.delimiter;
    const std::string extra = delimiter == '\t' ? "tab" : std::format("'{}'", delimiter);
    const std::string_view cause = likelier_cause(fields);
    throw InputError("{}: {}, but the header has {}. {}{} text may hold a {}; set bad_rows: skip to drop such rows{}.",
                     where(), count_of(width, "field"), header.size(), cause, cause.empty() ? "A" : ". Otherwise a",
                     width < header.size() ? "line break" : extra,
                     header.size() == 1 || width == 1 ? ", or delimiter if the columns are split wrongly" : "");
  }

  fs::path path_;
  std::string encoding_;
  bool skip_bad_rows_;
  TextLayout layout_;
  LineReader lines_;
  std::string line_;
  CsvRecord record_;
  std::size_t first_line_;  // Of the record last read.
  std::size_t first_width_ = 0;
  bool has_rows_ = false;
  bool has_spare_delimiters_ = false;
  bool doubts_quotes_;
};

}  // namespace

std::unique_ptr<Records> open_delimited(const fs::path& path, const DatasetSource& source) {
  return std::make_unique<DelimitedRecords>(path, source);
}

}  // namespace sweepmap
