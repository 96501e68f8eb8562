// The names by which columns are known without a setting. Each list is in lower case, and in order of preference.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "data/source.hpp"

namespace sweepmap {

constexpr auto text_a_names = std::to_array<std::string_view>(
    {"text_a", "sentence1", "premise", "question1", "sentence_a", "#1 string", "text1"});
constexpr auto text_b_names = std::to_array<std::string_view>(
    {"text_b", "sentence2", "hypothesis", "question2", "sentence_b", "#2 string", "text2", "text_pair"});
constexpr auto single_text_names = std::to_array<std::string_view>({"sentence", "text"});
// The first text only beside a known second one: ANLI.
constexpr auto context_names = std::to_array<std::string_view>({"context"});
// Each is the second text where the first is a question: QNLI and BoolQ.
constexpr auto question_names = std::to_array<std::string_view>({"question"});
constexpr auto answer_names = std::to_array<std::string_view>({"sentence", "passage"});
constexpr auto label_column_names = std::to_array<std::string_view>(
    {"gold_label", "label", "labels", "is_duplicate", "entailment_judgment", "quality"});
// Too vague to be taken for the labels, but they put another choice in doubt.
constexpr auto vague_label_names = std::to_array<std::string_view>({"class", "target", "gold"});
constexpr auto id_names = std::to_array<std::string_view>({"pairid", "pair_id", "id", "idx", "index", "guid"});

// Equal for spellings of one name: "Gold Label" and "gold_label".
std::string column_key(std::string_view name);

// One of the above, `row`, or one that the source names.
bool is_known_column(std::string_view name, const DatasetSource& source);

}  // namespace sweepmap
