#include "text/byte_words.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <stdexcept>

#include "common/error.hpp"
#include "text/unicode.hpp"

namespace sweepmap {
namespace {

// White_Space stands for \s, which in PCRE2 also takes U+180E. Letters and numbers are those of Unicode 16.
constexpr std::string_view word_pattern = R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+)"
                                          R"(|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+)";

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

pcre2_code* compile() {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* pattern =
      pcre2_compile(bytes_of(word_pattern), word_pattern.size(), PCRE2_UTF | PCRE2_ANCHORED, &error, &offset, nullptr);
  if (pattern == nullptr) throw std::runtime_error("this PCRE2 was built without Unicode properties");
  pcre2_jit_compile(pattern, PCRE2_JIT_COMPLETE);  // Where this is not allowed, matching is only slower.
  return pattern;
}

}  // namespace

ByteWordSplitter::ByteWordSplitter()
    : pattern_(compile(), pcre2_code_free), match_(pcre2_match_data_create(1, nullptr), pcre2_match_data_free) {}

std::vector<std::string_view> ByteWordSplitter::split(std::string_view text) {
  std::vector<std::string_view> words;
  words.reserve(text.size() / 4 + 1);
  for (std::size_t start = 0; start < text.size();) {
    // The first match checks the whole text's encoding.
    const int status = pcre2_match(pattern_.get(), bytes_of(text), text.size(), start,
                                   start == 0 ? 0 : PCRE2_NO_UTF_CHECK, match_.get(), nullptr);
    if (status < 0 && !unicode::is_valid(text)) throw InputError("a text is not valid UTF-8; save its file as UTF-8");
    if (status < 0) throw std::runtime_error(std::format("cannot split a text into words: PCRE2 error {}", status));
    const std::size_t end = pcre2_get_ovector_pointer(match_.get())[1];
    words.push_back(text.substr(start, end - start));
    start = end;
  }
  return words;
}

}  // namespace sweepmap
