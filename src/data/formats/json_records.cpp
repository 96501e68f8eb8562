// JSON objects, one after another or in an array. All are read at once, as any of them may bring a new key.
#include <algorithm>
#include <map>

#include "common/error.hpp"
#include "common/foreign_json.hpp"
#include "common/json.hpp"
#include "common/strings.hpp"
#include "data/formats/lines.hpp"
#include "data/formats/records.hpp"

namespace sweepmap {
namespace {

constexpr std::string_view pandas_advice = R"(From pandas, save with to_json(orient="records", lines=True))";

// Finds where each object ends, and keeps from the parser what would exhaust its stack or time.
class ObjectScanner {
 public:
  static constexpr int deepest_nesting = 64;

  ObjectScanner(const fs::path& path, const std::string& encoding) : lines_(path, encoding) {}

  bool next(std::string& object) {
    if (!skip_to_object()) return false;
    first_line_ = lines_.number();
    depth_ = 0;
    keys_ = all_keys_ = 0;
    for (object.clear();; object += '\n') {
      const std::size_t length = scan();
      object += rest_.substr(0, length);
      rest_.remove_prefix(length);
      if (depth_ == 0) return true;
      if (object.size() > LineReader::longest_line || !next_line()) refuse("the object is never closed");
    }
  }

  [[nodiscard]] std::size_t first_line() const { return first_line_; }
  [[nodiscard]] std::size_t keys() const { return keys_; }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError("{}: {}. Each row must be one JSON object; is the file cut short, or is its format another?",
                     lines_.where(first_line_), cause);
  }

 private:
  bool next_line() {
    const bool has_line = lines_.next(line_);
    rest_ = line_;
    return has_line;
  }

  bool skip_to_object() {
    for (;; rest_.remove_prefix(1)) {
      while (rest_.empty()) {
        if (next_line()) continue;
        if (is_in_array_) refuse("the array is never closed");
        return false;
      }
      const char c = rest_.front();
      if (c == '{') return true;
      if (c == (is_in_array_ ? ']' : '[')) {
        is_in_array_ = !is_in_array_;
      } else if (c != ' ' && c != '\t' && c != '\r' && c != ',') {
        first_line_ = lines_.number();
        refuse("text outside an object");
      }
    }
  }

  // The length of the object's part in what is left of this line.
  std::size_t scan() {
    bool is_in_string = false;
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      const char c = rest_[i];
      if (c == '"') {
        is_in_string = !is_in_string;
      } else if (is_in_string) {
        i += c == '\\';
      } else if (c == ':') {
        keys_ += depth_ == 1;
        if (++all_keys_ > most_columns) refuse(std::format("more than {} keys. {}", most_columns, pandas_advice));
      } else if (c == '{' || c == '[') {
        if (++depth_ > deepest_nesting) refuse(std::format("nested more than {} deep", deepest_nesting));
      } else if ((c == '}' || c == ']') && --depth_ == 0) {
        return i + 1;
      }
    }
    if (is_in_string) refuse("a string is not closed on its line");
    return rest_.size();
  }

  LineReader lines_;
  std::string line_;
  std::string_view rest_;
  std::size_t first_line_ = 1;
  std::size_t keys_ = 0, all_keys_ = 0;
  int depth_ = 0;
  bool is_in_array_ = false;
};

class JsonRecords : public Records {
 public:
  JsonRecords(const fs::path& path, const DatasetSource& source) : path_(path) {
    ObjectScanner objects(path, source.encoding);
    for (std::string text; rows_.size() <= most_rows && objects.next(text);) {
      Json object = Json::parse(text, nullptr, false);
      if (object.is_discarded()) object = Json::parse(without_python_numbers(text), nullptr, false);
      if (object.is_discarded()) objects.refuse("not valid JSON (which has no comments or spare commas)");
      if (object.size() != objects.keys()) {
        throw InputError("{}:{}: a key is repeated. Keep one.", path.string(), objects.first_line());
      }
      add(object, objects.first_line());
    }
    if (rows_.empty()) throw InputError("{}: the file is empty.", path.string());
    if (rows_.size() == 1 && !header.empty() && nested_columns.size() == header.size()) {
      throw InputError("{}: one object holds the whole table, but each row must be an object. {}.", path.string(),
                       pandas_advice);
    }
  }

  [[nodiscard]] std::string where() const override { return std::format("{}:{}", path_.string(), current_.line); }

  bool next(std::vector<std::string_view>& fields) override {
    if (position_ == rows_.size()) return false;
    current_ = std::move(rows_[position_++]);
    fields.assign(header.size(), {});
    for (const auto& [column, value] : current_.values) fields[column] = value;
    return true;
  }

 private:
  struct Row {
    std::size_t line = 1;
    std::vector<std::pair<std::size_t, std::string>> values;
  };

  void add(const Json& object, std::size_t line) {
    Row& row = rows_.emplace_back(Row{.line = line});
    row.values.reserve(object.size());
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
      const auto [entry, is_new] = columns_.try_emplace(key, header.size());
      if (is_new) header.push_back(key);
      if (header.size() > most_columns) {
        throw InputError("{}:{}: more than {} different keys.", path_.string(), line, most_columns);
      }
      if (value.is_null()) continue;
      if (value.is_structured()) nested_columns.insert(entry->second);
      row.values.emplace_back(entry->second, value.is_string() ? value.get<std::string>() : json_text(value));
      if (key.find('\0') != std::string::npos || row.values.back().second.find('\0') != std::string::npos) {
        throw InputError("{}:{}: a string holds a NUL (\\u0000). Take it out.", path_.string(), line);
      }
    }
  }

  fs::path path_;
  std::map<std::string, std::size_t> columns_;
  std::vector<Row> rows_;
  std::size_t position_ = 0;
  Row current_;
};

}  // namespace

std::unique_ptr<Records> open_json(const fs::path& path, const DatasetSource& source) {
  return std::make_unique<JsonRecords>(path, source);
}

}  // namespace sweepmap
