#pragma once

#include <utf8proc.h>

namespace sweepmap::unicode {

// As today's Unicode has it.
inline utf8proc_category_t category(char32_t character) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(character));
}

}  // namespace sweepmap::unicode
