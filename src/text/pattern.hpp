// The regular expressions of tokenizers. They are written for Oniguruma and run on PCRE2, and the two differ in
// places, so only those that the tests compare are accepted.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string_view>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace sweepmap {
namespace patterns {

inline constexpr std::string_view gpt2 =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
inline constexpr std::string_view qwen2 = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N})"
                                          R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
inline constexpr std::string_view llama3 = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3})"
                                           R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
inline constexpr std::string_view extra_spaces = " {2,}";
inline constexpr std::string_view extra_white_space = R"(\s{2,}|[\n\r\t])";

inline bool is_known(std::string_view pattern) {
  return std::ranges::count(std::array{gpt2, qwen2, llama3, extra_spaces, extra_white_space}, pattern) > 0;
}

}  // namespace patterns

class Pattern {
 public:
  // One of `patterns`. None of them matches an empty text.
  explicit Pattern(std::string_view source);

  // The first match, as a part of `text`, which is valid UTF-8.
  std::optional<std::string_view> find(std::string_view text);

 private:
  std::unique_ptr<pcre2_real_code_8, void (*)(pcre2_real_code_8*)> code_;
  std::unique_ptr<pcre2_real_match_data_8, void (*)(pcre2_real_match_data_8*)> match_;
};

}  // namespace sweepmap
