// Sentence boundaries by Punkt (Kiss and Strunk 2006), exactly as NLTK 3.2.5 finds them.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace sweepmap {

// What Punkt has learnt of a language. Words are in lower case.
struct PunktModel {
  std::unordered_set<std::string> abbreviations;
  std::unordered_set<std::string> collocations;  // Two words with a tab between, which a period does not part.
  std::unordered_set<std::string> sentence_starters;
  std::unordered_map<std::string, unsigned> cases;  // In which case a word was seen, and where in a sentence.
};

// A language's folder in NLTK's punkt_tab.zip holds these, in the order of the model's fields.
constexpr std::array<std::string_view, 4> punkt_files{"abbrev_types.txt", "collocations.tab", "sent_starters.txt",
                                                      "ortho_context.tab"};

// Throws InputError if a file is missing or damaged.
PunktModel read_punkt_model(const std::filesystem::path& folder);

std::vector<std::u32string_view> split_sentences(std::u32string_view text, const PunktModel& model);

}  // namespace sweepmap
