#include "text/python_text.hpp"

#include "text/unicode.hpp"
#include "text/unicode_category.hpp"

namespace sweepmap::python_text {

std::u32string decode(std::string_view text) {
  std::u32string characters;
  for (std::size_t position = 0; position < text.size();) characters += unicode::next(text, position);
  return characters;
}

std::string encode(std::u32string_view text) {
  std::string bytes;
  for (const char32_t character : text) unicode::append(bytes, character);
  return bytes;
}

std::string encode_lower_case(std::u32string_view text) {
  std::string bytes;
  for (const char32_t character : text) unicode::append_lower_case(bytes, character);
  return bytes;
}

bool is_space(char32_t character) { return unicode::is_space(character) || (character >= 0x1c && character <= 0x1f); }
bool is_digit(char32_t character) { return unicode::category(character) == UTF8PROC_CATEGORY_ND; }
bool is_upper(char32_t character) { return unicode::category(character) == UTF8PROC_CATEGORY_LU; }
bool is_lower(char32_t character) { return unicode::category(character) == UTF8PROC_CATEGORY_LL; }

bool is_word(char32_t character) {
  const utf8proc_category_t category = unicode::category(character);
  return character == U'_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
         (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO);
}

std::vector<std::u32string_view> split(std::u32string_view text) {
  std::vector<std::u32string_view> pieces;
  for (std::size_t start = 0; start < text.size(); ++start) {
    std::size_t end = start;
    while (end < text.size() && !is_space(text[end])) ++end;
    if (end > start) pieces.push_back(text.substr(start, end - start));
    start = end;
  }
  return pieces;
}

std::u32string_view trim_end(std::u32string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace sweepmap::python_text
