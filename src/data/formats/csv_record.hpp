// Splits delimited text. With quoting, a record may take several lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sweepmap {

struct Dialect {
  char delimiter = '\t';
  bool is_quoted = false;  // As in RFC 4180. Otherwise a " is an ordinary character.
  bool is_spaced = false;  // A space follows each delimiter.
};

class CsvRecord {
 public:
  enum class State { complete, open, malformed };

  // What its quotes say of how the file was written.
  struct Quotes {
    std::size_t wrapped_fields = 0;
    bool doubled = false;
    bool stray = false;  // In a field that is not wrapped, where no writer of CSV leaves one.
  };

  // Starts a record, or goes on with one that is open. The fields may point into `line`.
  State add_line(std::string_view line, const Dialect& dialect, std::vector<std::string_view>& fields);

  [[nodiscard]] const Quotes& quotes() const { return quotes_; }
  [[nodiscard]] std::size_t bytes() const { return text_.size() + ends_.size(); }

 private:
  State unquote(std::string_view line, const Dialect& dialect);

  std::string text_;
  std::vector<std::size_t> ends_;
  bool is_open_ = false;
  Quotes quotes_;
};

}  // namespace sweepmap
