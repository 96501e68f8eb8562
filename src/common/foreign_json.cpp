#include "common/foreign_json.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>

#include <cmath>
#include <utility>
#include <vector>

#include "common/error.hpp"

namespace sweepmap {
namespace {

using ErrorCode = boost::system::error_code;

// Takes the events of Boost's parser, which unlike nlohmann's reads what Python writes.
template <typename Value>
class JsonBuilder {
 public:
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  JsonBuilder(std::function<void(Value)> take, bool takes_items) : take_(std::move(take)), takes_items_(takes_items) {}

  [[nodiscard]] bool is_in_value() const { return open_.size() > (is_in_outer_array() ? 1 : 0); }

  bool on_document_begin(ErrorCode&) { return true; }
  bool on_document_end(ErrorCode&) { return true; }
  bool on_comment_part(std::string_view, ErrorCode&) { return true; }
  bool on_comment(std::string_view, ErrorCode&) { return true; }
  bool on_number_part(std::string_view, ErrorCode&) { return true; }

  bool on_array_begin(ErrorCode&) { return open(Value::array()); }
  bool on_object_begin(ErrorCode&) { return open(Value::object()); }
  bool on_array_end(std::size_t, ErrorCode&) { return close(); }
  bool on_object_end(std::size_t, ErrorCode&) { return close(); }

  bool on_key_part(std::string_view text, std::size_t, ErrorCode&) { return append(open_.back().key, text); }
  bool on_key(std::string_view text, std::size_t, ErrorCode&) { return append(open_.back().key, text); }
  bool on_string_part(std::string_view text, std::size_t, ErrorCode&) { return append(text_, text); }
  bool on_string(std::string_view text, std::size_t, ErrorCode&) {
    return append(text_, text) && add(std::exchange(text_, {}));
  }

  bool on_null(ErrorCode&) { return add(nullptr); }
  bool on_bool(bool value, ErrorCode&) { return add(value); }
  bool on_uint64(std::uint64_t value, std::string_view, ErrorCode&) { return add(value); }
  bool on_int64(std::int64_t value, std::string_view, ErrorCode&) {
    return value < 0 ? add(value) : add(static_cast<std::uint64_t>(value));
  }
  bool on_double(double value, std::string_view, ErrorCode&) {
    if (std::isinf(value)) return add(value > 0 ? "inf" : "-inf");
    return std::isnan(value) ? add(nullptr) : add(value);
  }

 private:
  struct Container {
    Value value;
    std::string key;  // Of the value that comes next.
  };

  [[nodiscard]] bool is_in_outer_array() const {
    return takes_items_ && !open_.empty() && open_.front().value.is_array();
  }

  static bool append(std::string& whole, std::string_view part) {
    whole += part;
    return true;
  }

  bool open(Value empty) {
    open_.emplace_back().value = std::move(empty);
    return true;
  }

  bool close() {
    const bool is_outer_array = !is_in_value();
    Value value = std::move(open_.back().value);
    open_.pop_back();
    return is_outer_array || add(std::move(value));
  }

  bool add(Value value) {
    if (!is_in_value()) {
      take_(std::move(value));
      return true;
    }
    auto& [parent, key] = open_.back();
    if (parent.is_array()) {
      parent.push_back(std::move(value));
      return true;
    }
    if (std::is_same_v<Value, Json> && parent.size() == most_ordered_keys) {
      throw InputError("an object has more than {} keys", most_ordered_keys);
    }
    if (!parent.emplace(key, std::move(value)).second) throw InputError("a key is repeated: '{:.100}'", key);
    key.clear();
    return true;
  }

  std::function<void(Value)> take_;
  bool takes_items_;  // Of an outer array, in place of the array.
  std::vector<Container> open_;
  std::string text_;
};

template <typename Value>
class JsonParser {
 public:
  JsonParser(std::function<void(Value)> take, bool takes_items) : parser_(options(), std::move(take), takes_items) {}

  // Returns what follows the value's end.
  std::string_view add(std::string_view text, bool more_follows) {
    ErrorCode error;
    const std::size_t used = parser_.write_some(more_follows, text.data(), text.size(), error);
    if (error == boost::json::error::too_deep) throw InputError("JSON nested more than {} deep", deepest_json);
    if (error) throw InputError("not valid JSON ({})", error.message());
    return text.substr(used);
  }

 protected:
  boost::json::basic_parser<JsonBuilder<Value>> parser_;

 private:
  static boost::json::parse_options options() {
    return {.max_depth = deepest_json,
            .numbers = boost::json::number_precision::precise,
            .allow_invalid_utf16 = true,
            .allow_infinity_and_nan = true};
  }
};

template <typename Value>
Value parse_whole(std::string_view text, const std::string& where) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  try {
    Value whole;
    JsonParser<Value> parser([&](Value value) { whole = std::move(value); }, false);
    if (!parser.add(text, false).empty()) throw InputError("not valid JSON (more follows its end)");
    return whole;
  } catch (const InputError& error) {
    throw InputError("{}: {}.", where, error.what());
  }
}

}  // namespace

Json parse_json(std::string_view text, const std::string& where) { return parse_whole<Json>(text, where); }

nlohmann::json parse_json_object(std::string_view text, const std::string& where) {
  auto json = parse_whole<nlohmann::json>(text, where);
  if (!json.is_object()) throw InputError("{}: expected a JSON object, found {}", where, json.type_name());
  return json;
}

struct JsonStream::Parser : JsonParser<Json> {
  using JsonParser::JsonParser;
  using JsonParser::parser_;

  bool has_begun = false;
};

JsonStream::JsonStream(std::function<void(Json)> take) : parser_(std::make_unique<Parser>(std::move(take), true)) {}

JsonStream::~JsonStream() = default;

void JsonStream::add(std::string_view text) {
  while (true) {
    if (!parser_->has_begun) text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,"), text.size()));
    if (text.empty()) return;
    text = parser_->add(text, true);
    parser_->has_begun = !parser_->parser_.done();
    if (!parser_->has_begun) parser_->parser_.reset();
  }
}

void JsonStream::finish() {
  if (parser_->has_begun) parser_->add("", false);
}

bool JsonStream::is_in_value() const { return parser_->parser_.handler().is_in_value(); }

}  // namespace sweepmap
