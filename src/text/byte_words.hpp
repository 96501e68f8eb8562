#pragma once

#include <memory>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace sweepmap {

// Splits a text as GPT-2 and RoBERTa do before byte pairs. Nothing is lost: a word keeps the space before it.
class ByteWordSplitter {
 public:
  ByteWordSplitter();

  std::vector<std::string_view> split(std::string_view text);

 private:
  std::unique_ptr<pcre2_real_code_8, void (*)(pcre2_real_code_8*)> pattern_;
  std::unique_ptr<pcre2_real_match_data_8, void (*)(pcre2_real_match_data_8*)> match_;
};

}  // namespace sweepmap
