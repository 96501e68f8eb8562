#include "text/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <format>
#include <stdexcept>
#include <string>

namespace sweepmap {
namespace {

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

// White_Space stands for \s, which in PCRE2 also takes U+180E. Letters and numbers are those of Unicode 16.
std::string for_pcre2(std::string_view source) {
  std::string pattern;
  while (!source.empty()) {
    const bool is_space = source.starts_with(R"(\s)");
    const bool is_class = is_space || source.starts_with(R"(\S)");
    pattern += !is_class ? source.substr(0, 1) : is_space ? R"(\p{White_Space})" : R"(\P{White_Space})";
    source.remove_prefix(is_class ? 2 : 1);
  }
  return pattern;
}

pcre2_code* compile(const std::string& pattern) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(bytes_of(pattern), pattern.size(), PCRE2_UTF, &error, &offset, nullptr);
  if (code == nullptr) throw std::runtime_error("this PCRE2 was built without Unicode properties");
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);  // Where this is not allowed, matching is only slower.
  return code;
}

}  // namespace

Pattern::Pattern(std::string_view source)
    : code_(compile(for_pcre2(source)), pcre2_code_free),
      match_(pcre2_match_data_create(1, nullptr), pcre2_match_data_free) {}

std::optional<std::string_view> Pattern::find(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const int status =
      pcre2_match(code_.get(), bytes_of(text), text.size(), 0, PCRE2_NO_UTF_CHECK, match_.get(), nullptr);
  if (status == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (status < 0) throw std::runtime_error(std::format("cannot split a text into words: PCRE2 error {}", status));
  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(match_.get());
  return text.substr(ends[0], ends[1] - ends[0]);
}

}  // namespace sweepmap
