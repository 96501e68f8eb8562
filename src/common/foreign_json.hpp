// JSON that other programs wrote. Python's NaN is read as null, its Infinity as the text "inf" or "-inf", and half of
// a surrogate pair as U+FFFD. A repeated key is refused, as parsers differ in which value they keep.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/json.hpp"

namespace sweepmap {

// Copying or printing a value recurses as far as it is nested.
constexpr std::size_t deepest_json = 64;
// Of an object whose keys keep their order, as finding one takes a search.
constexpr std::size_t most_ordered_keys = 4096;

// Both throw InputError, which starts with `where`.
Json parse_json(std::string_view text, const std::string& where);
// Of any size, with its keys sorted.
nlohmann::json parse_json_object(std::string_view text, const std::string& where);

// Values that follow one another or stand in one array, a piece of text at a time.
class JsonStream {
 public:
  explicit JsonStream(std::function<void(Json)> take);
  ~JsonStream();

  // Both throw InputError, without a place.
  void add(std::string_view text);
  void finish();
  // Whether the text so far ends within one of the values.
  [[nodiscard]] bool is_in_value() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace sweepmap
