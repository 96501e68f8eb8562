// Text as Python 3 sees it: a string of characters, in the classes of its `re` module.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sweepmap::python_text {

// Throws InputError if the text is not valid UTF-8.
std::u32string decode(std::string_view text);
std::string encode(std::u32string_view text);
std::string encode_lower_case(std::u32string_view text);

bool is_space(char32_t character);
bool is_digit(char32_t character);
// Letters, numbers and the underscore.
bool is_word(char32_t character);
bool is_upper(char32_t character);
bool is_lower(char32_t character);
inline bool is_among(char32_t character, std::u32string_view some) { return some.find(character) != some.npos; }

// At runs of white space. No piece is empty.
std::vector<std::u32string_view> split(std::u32string_view text);
std::u32string_view trim_end(std::u32string_view text);

}  // namespace sweepmap::python_text
