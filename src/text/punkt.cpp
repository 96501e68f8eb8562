#include "text/punkt.hpp"

#include <algorithm>
#include <cstdint>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/strings.hpp"
#include "text/python_text.hpp"

namespace sweepmap {
namespace {

using python_text::is_among;

// The bits of PunktModel::cases.
constexpr unsigned seen_upper = 0b0001110;
constexpr unsigned seen_upper_within = 0b0000100;
constexpr unsigned seen_lower = 0b1110000;
constexpr unsigned seen_lower_first = 0b0010000;

constexpr std::string_view any_number = "##number##";
constexpr std::u32string_view sentence_marks = U".?!";
constexpr std::u32string_view never_within_word = U"?!\"';:*@()[]{}";

struct PunktWord {
  enum class Kind : std::uint8_t { plain, abbreviation, sentence_end };  // An ellipsis counts as an abbreviation.

  std::u32string_view text;
  std::string key;  // In the model.
  Kind kind = Kind::plain;
};

std::unordered_set<std::string> read_line_set(const fs::path& file) {
  const std::string text = read_file(file);
  std::unordered_set<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty()) lines.emplace(trim(line));
  }
  return lines;
}

bool starts_with_run(std::u32string_view text) { return text.starts_with(U"--") || text.starts_with(U".."); }

// Of the first word of a text without spaces. A period stays with its word.
std::size_t first_word_length(std::u32string_view text) {
  if (starts_with_run(text)) return std::min(text.find_first_not_of(text[0]), text.size());
  if (is_among(text[0], U"\"`:;&#*@-,()[]{}")) return 1;
  const auto is_stop = [](std::u32string_view rest) {
    return rest.empty() || is_among(rest[0], never_within_word) || starts_with_run(rest);
  };
  std::size_t length = 1;
  while (!is_stop(text.substr(length)) && (text[length] != U',' || !is_stop(text.substr(length + 1)))) ++length;
  return length;
}

bool is_numeral(std::u32string_view word) {
  if (word.starts_with(U'-')) word.remove_prefix(1);
  if (word.starts_with(U'.') || word.starts_with(U',')) word.remove_prefix(1);
  return !word.empty() && python_text::is_digit(word[0]) &&
         std::ranges::all_of(word, [](char32_t c) { return python_text::is_digit(c) || is_among(c, U",.-"); });
}

std::string without_period(std::string key) {
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  return key;
}

// What a word is before its neighbour is looked at.
PunktWord classify_word(std::u32string_view text, const PunktModel& model) {
  const std::string lower = python_text::encode_lower_case(text);
  PunktWord word{text, is_numeral(text) ? std::string(any_number) : lower};
  if (text.size() == 1) {
    if (is_among(text[0], sentence_marks)) word.kind = PunktWord::Kind::sentence_end;
  } else if (text.starts_with(U"..")) {
    word.kind = PunktWord::Kind::abbreviation;
  } else if (text.ends_with(U'.')) {
    const std::string stem = without_period(lower);
    const bool is_known =
        model.abbreviations.contains(stem) || model.abbreviations.contains(std::string(split(stem, '-').back()));
    word.kind = is_known ? PunktWord::Kind::abbreviation : PunktWord::Kind::sentence_end;
  }
  return word;
}

bool ends_sentence(const PunktWord& word, const PunktWord& next, const PunktModel& model) {
  const bool seems_to = word.kind == PunktWord::Kind::sentence_end;
  if (!word.text.ends_with(U'.')) return seems_to;
  const std::string key = without_period(word.key);
  const std::string next_key = next.kind == PunktWord::Kind::sentence_end ? without_period(next.key) : next.key;
  if (model.collocations.contains(key + '\t' + next_key)) return false;

  const auto found = model.cases.find(next_key);
  const auto was = [&](unsigned bits) { return found != model.cases.end() && (found->second & bits) != 0; };
  const bool is_capital = python_text::is_upper(next.text[0]);
  const bool surely_starts = is_capital && was(seen_lower) && !was(seen_upper_within);
  const bool surely_goes_on = (next.text.size() == 1 && is_among(next.text[0], U";:,.!?")) ||
                              (python_text::is_lower(next.text[0]) && (was(seen_upper) || !was(seen_lower_first)));

  if (word.text.size() == 2 && python_text::is_word(word.text[0]) && !python_text::is_digit(word.text[0])) {
    const bool is_before_name = is_capital && !was(seen_lower);  // As the initial in "J. Bach".
    return seems_to && !surely_goes_on && !is_before_name;
  }
  if (word.kind == PunktWord::Kind::abbreviation) {
    return surely_starts || (is_capital && model.sentence_starters.contains(next_key));
  }
  return seems_to && !(key == any_number && surely_goes_on);
}

// Whether a sentence ends anywhere before the last word.
bool holds_boundary(std::u32string_view text, const PunktModel& model) {
  std::vector<PunktWord> words;
  for (std::u32string_view rest : python_text::split(text)) {
    while (!rest.empty()) {
      words.push_back(classify_word(rest.substr(0, first_word_length(rest)), model));
      rest.remove_prefix(words.back().text.size());
    }
  }
  const auto is_boundary = [&](const PunktWord& word, const PunktWord& next) {
    return ends_sentence(word, next, model);
  };
  return std::ranges::adjacent_find(words, is_boundary) != words.end();
}

struct SentenceSpan {
  std::size_t start, end;
};

// Of each run of characters between spaces, only the last mark that could end a sentence is tried.
std::vector<SentenceSpan> find_sentence_spans(std::u32string_view text, const PunktModel& model) {
  const std::vector<std::u32string_view> runs = python_text::split(text);
  const auto start_of = [&](std::size_t run) { return static_cast<std::size_t>(runs[run].data() - text.data()); };
  std::vector<SentenceSpan> spans{{0, text.size()}};
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::u32string_view run = runs[i];
    const auto could_end_at = [&](std::size_t length) {
      return is_among(run[length - 1], sentence_marks) &&
             (length == run.size() ? i + 1 < runs.size() : is_among(run[length], never_within_word));
    };
    std::size_t length = run.size();
    while (length > 0 && !could_end_at(length)) --length;
    if (length == 0) continue;

    const std::size_t end = start_of(i) + length;
    const bool is_whole = length == run.size();
    const std::size_t context_end = is_whole ? start_of(i + 1) + runs[i + 1].size() : end + 1;
    if (!holds_boundary(text.substr(start_of(i), context_end - start_of(i)), model)) continue;
    spans.back().end = end;
    spans.push_back({is_whole ? start_of(i + 1) : end, text.size()});
  }
  return spans;
}

// Closing quotes and brackets that stand alone after a boundary belong to the sentence before it.
void move_closers_back(std::u32string_view text, SentenceSpan& before, SentenceSpan& after) {
  text = text.substr(0, after.end);
  const std::size_t end = std::min(text.find_first_not_of(U"\"')]}", after.start), text.size());
  const std::u32string_view rest = text.substr(end);
  if (end == after.start || !(rest.empty() || python_text::is_space(rest[0]) || rest.starts_with(U"--"))) return;
  before.end = after.start = end;
  while (after.start < after.end && python_text::is_space(text[after.start])) ++after.start;
}

}  // namespace

PunktModel read_punkt_model(const fs::path& folder) {
  const auto& [abbreviations, collocations, starters, cases] = punkt_files;
  PunktModel model{.abbreviations = read_line_set(folder / abbreviations),
                   .collocations = read_line_set(folder / collocations),
                   .sentence_starters = read_line_set(folder / starters)};
  for (const std::string& line : read_line_set(folder / cases)) {
    const auto fields = split(line, '\t');
    const double bits = fields.size() == 2 ? parse_number(fields[1]).value_or(-1) : -1;
    if (bits < 0 || bits > 255) {
      throw InputError("{}: a line is not a word, a tab and a number. Delete the file, and fetch again",
                       (folder / cases).string());
    }
    model.cases.emplace(fields[0], static_cast<unsigned>(bits));
  }
  return model;
}

std::vector<std::u32string_view> split_sentences(std::u32string_view text, const PunktModel& model) {
  text = python_text::trim_end(text);
  std::vector<SentenceSpan> spans = find_sentence_spans(text, model);
  for (std::size_t i = 1; i < spans.size(); ++i) move_closers_back(text, spans[i - 1], spans[i]);
  std::vector<std::u32string_view> sentences;
  for (const auto& [start, end] : spans) {
    if (end > start) sentences.push_back(text.substr(start, end - start));
  }
  return sentences;
}

}  // namespace sweepmap
