// Each pass puts spaces into the sentence, from left to right, and does not look again at what it has taken. Tokens
// depend on that and on the order of the passes: ",,a" is "," and ",a".
#include "text/treebank.hpp"

#include <algorithm>
#include <initializer_list>

#include "text/python_text.hpp"

namespace sweepmap {
namespace {

using Characters = std::u32string_view;

struct Replacement {
  std::size_t length = 0;  // Of what is replaced; 0 to leave the character alone.
  std::u32string text;
};

// `rule` is given the text from a position on, and the character before that, or a space.
template <typename Rule>
void rewrite(std::u32string& text, Rule rule) {
  std::u32string result;
  for (std::size_t position = 0; position < text.size();) {
    const Replacement found = rule(Characters(text).substr(position), position == 0 ? U' ' : text[position - 1]);
    result += found.length == 0 ? Characters(text).substr(position, 1) : Characters(found.text);
    position += std::max<std::size_t>(found.length, 1);
  }
  text = std::move(result);
}

std::u32string spaced(Characters text) { return U' ' + std::u32string(text) + U' '; }

void set_apart(std::u32string& text, Characters mark, Characters written) {
  rewrite(text, [&](Characters rest, char32_t) {
    return rest.starts_with(mark) ? Replacement{mark.size(), spaced(written)} : Replacement{};
  });
}

void set_each_apart(std::u32string& text, Characters marks) {
  rewrite(text, [&](Characters rest, char32_t) {
    return python_text::is_among(rest[0], marks) ? Replacement{1, spaced(rest.substr(0, 1))} : Replacement{};
  });
}

void split_opening_quotes(std::u32string& text) {
  set_each_apart(text, U"«“‘");
  if (text.starts_with(U'"')) text.replace(0, 1, U"``");
  set_apart(text, U"``", U"``");
  rewrite(text, [](Characters rest, char32_t) {
    const bool opens = python_text::is_among(rest[0], U" ([{<") && rest.substr(1).starts_with(U'"');
    return opens ? Replacement{2, rest[0] + spaced(U"``")} : Replacement{};
  });
}

void split_last_period(std::u32string& text) {
  const std::size_t last = python_text::trim_end(text).find_last_not_of(U"])}>\"'»”’ ");
  if (last == text.npos || last == 0 || text[last] != U'.' || text[last - 1] == U'.') return;
  text = python_text::trim_end(text);
  text.replace(last, 1, U" . ");
  text += U' ';
}

// Not before a digit, so that 1,000 and 9:30 stay whole.
void split_commas_and_colons(std::u32string& text) {
  rewrite(text, [](Characters rest, char32_t) {
    const Characters next = rest.substr(1, 1);
    if (!python_text::is_among(rest[0], U",:") || (!next.empty() && python_text::is_digit(next[0]))) {
      return Replacement{};
    }
    return Replacement{1 + next.size(), spaced(rest.substr(0, 1)).append(next)};
  });
  if (text.ends_with(U',') || text.ends_with(U':')) text += U' ';
}

// An ending that a space follows, unless it follows one of `not_after`.
void split_endings(std::u32string& text, std::initializer_list<Characters> endings, Characters not_after) {
  rewrite(text, [&](Characters rest, char32_t) {
    if (python_text::is_among(rest[0], not_after)) return Replacement{};
    for (const Characters ending : endings) {
      if (rest.substr(1).starts_with(ending) && rest.substr(1 + ending.size()).starts_with(U' ')) {
        return Replacement{ending.size() + 2, rest[0] + spaced(ending)};
      }
    }
    return Replacement{};
  });
}

void split_closing_quotes(std::u32string& text) {
  set_each_apart(text, U"»”’");
  set_apart(text, U"\"", U"''");
  rewrite(text, [](Characters rest, char32_t) {
    const bool closes = !python_text::is_space(rest[0]) && rest.substr(1).starts_with(U"''");
    return closes ? Replacement{3, rest[0] + spaced(U"''")} : Replacement{};
  });
}

// In either case. The text ends in a space, so a character follows any match.
bool starts_with_word(Characters text, std::string_view word) {
  return text.size() > word.size() && !python_text::is_word(text[word.size()]) &&
         python_text::encode_lower_case(text.substr(0, word.size())) == word;
}

std::u32string in_two(Characters word, std::size_t cut) {
  return spaced(word.substr(0, cut)).append(word.substr(cut)) + U' ';
}

void split_fused_words(std::u32string& text) {
  struct Fused {
    std::string_view word;
    std::size_t cut;
    bool needs_space_after = false;
  };
  for (const Fused& fused : {Fused{"cannot", 3}, Fused{"d'ye", 1}, Fused{"gimme", 3}, Fused{"gonna", 3},
                             Fused{"gotta", 3}, Fused{"lemme", 3}, Fused{"mor'n", 3}, Fused{"wanna", 3, true}}) {
    rewrite(text, [&](Characters rest, char32_t before) {
      const std::size_t size = fused.word.size();
      const bool is_found = !python_text::is_word(before) && starts_with_word(rest, fused.word) &&
                            (!fused.needs_space_after || python_text::is_space(rest[size]));
      if (!is_found) return Replacement{};
      return Replacement{size + (fused.needs_space_after ? 1 : 0), in_two(rest.substr(0, size), fused.cut)};
    });
  }
  for (const std::string_view word : {"'tis", "'twas"}) {
    rewrite(text, [&](Characters rest, char32_t before) {
      const bool is_found = before == U' ' && starts_with_word(rest, word);
      return is_found ? Replacement{word.size(), in_two(rest.substr(0, word.size()), 2)} : Replacement{};
    });
  }
}

}  // namespace

std::vector<std::string> treebank_tokens(std::u32string_view sentence) {
  std::u32string text(sentence);
  split_opening_quotes(text);
  split_last_period(text);
  split_commas_and_colons(text);
  set_apart(text, U"...", U"...");
  set_each_apart(text, U";@#$%&?!");
  split_endings(text, {U"'"}, U"'");
  set_each_apart(text, U"[](){}<>");
  set_apart(text, U"--", U"--");
  text = spaced(text);
  split_closing_quotes(text);
  split_endings(text, {U"'s", U"'S", U"'m", U"'M", U"'d", U"'D", U"'"}, U"' ");
  split_endings(text, {U"'ll", U"'LL", U"'re", U"'RE", U"'ve", U"'VE", U"n't", U"N'T"}, U"' ");
  split_fused_words(text);

  std::vector<std::string> tokens;
  for (const Characters token : python_text::split(text)) tokens.push_back(python_text::encode(token));
  return tokens;
}

}  // namespace sweepmap
