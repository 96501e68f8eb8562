// What people and their programs write where a value is missing.
#pragma once

#include <algorithm>
#include <array>

#include "common/strings.hpp"

namespace sweepmap {

inline bool is_word_for_nothing(std::string_view text) {
  constexpr auto words = std::to_array<std::string_view>({"na", "n/a", "#n/a", "<na>", "nan", "null", "?"});
  return std::ranges::count(words, lower_case(text)) > 0;
}

// As surveys and statistics programs code it: 9, -99, 999.
inline bool is_all_nines(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of('9') == std::string_view::npos;
}

}  // namespace sweepmap
