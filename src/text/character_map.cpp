#include "text/character_map.hpp"

#include <sentencepiece_model.pb.h>
#include <sentencepiece_processor.h>

#include <cstdint>
#include <cstring>

#include "common/error.hpp"
#include "text/unicode.hpp"

namespace sweepmap {

CharacterMap::CharacterMap(const std::string& precompiled)
    : rules_(std::make_unique<sentencepiece::SentencePieceProcessor>()) {
  // The least that the library takes for a model.
  sentencepiece::ModelProto model;
  model.add_pieces()->set_piece("a");
  auto& unknown = *model.add_pieces();
  unknown.set_piece("<unk>");
  unknown.set_type(sentencepiece::ModelProto::SentencePiece::UNKNOWN);
  auto& normalizer = *model.mutable_normalizer_spec();
  normalizer.set_precompiled_charsmap(precompiled);
  normalizer.set_add_dummy_prefix(false);
  normalizer.set_remove_extra_whitespaces(false);
  normalizer.set_escape_whitespaces(false);
  if (const auto status = rules_->Load(model); !status.ok()) {
    throw InputError("the tokenizer's character map is damaged ({}); download or save it again", status.message());
  }
  for (std::size_t c = 0; c < ascii_.size(); ++c) ascii_[c] = replacement_of(std::string(1, static_cast<char>(c)));
}

CharacterMap::~CharacterMap() = default;

const std::string& CharacterMap::replacement_of(std::string_view grapheme) {
  if (const auto found = known_.find(grapheme); found != known_.end()) return found->second;
  std::size_t first_end = 0;
  unicode::next(grapheme, first_end);
  const std::string first(grapheme.substr(0, first_end));

  // The library applies the longest rule, so it is shown ever longer beginnings.
  std::string replacement = rules_->Normalize(first);
  bool has_rule = replacement != first;
  std::string by_character = first;
  for (std::size_t end = first_end; !has_rule && end < grapheme.size();) {
    const std::size_t start = end;
    unicode::next(grapheme, end);
    by_character += rules_->Normalize(grapheme.substr(start, end - start));
    replacement = rules_->Normalize(grapheme.substr(0, end));
    has_rule = replacement != first + rules_->Normalize(grapheme.substr(first_end, end - first_end));
  }
  if (!has_rule) replacement = by_character;
  if (!unicode::is_valid(replacement)) {
    throw InputError("the tokenizer's character map is damaged (it writes invalid UTF-8); download or save it again");
  }
  return known_.emplace(grapheme, std::move(replacement)).first->second;
}

std::string CharacterMap::apply(std::string_view text) {
  constexpr std::size_t longest_whole_grapheme = 5;
  const auto is_ascii = [&](std::size_t place) { return place >= text.size() || (text[place] & 0x80) == 0; };
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    if (is_ascii(0) && is_ascii(1) && text.front() != '\r') {
      result += ascii_[text.front()];
      text.remove_prefix(1);
      continue;
    }
    const std::string_view grapheme = unicode::first_grapheme(text);
    text.remove_prefix(grapheme.size());
    if (grapheme.size() <= longest_whole_grapheme) {
      result += replacement_of(grapheme);
      continue;
    }
    for (std::size_t end = 0; end < grapheme.size();) {
      const std::size_t start = end;
      unicode::next(grapheme, end);
      result += replacement_of(grapheme.substr(start, end - start));
    }
  }
  return result;
}

// The map is the size of a double-array trie, the trie in blocks of 256 units, and the replacements, each ended by 0.
bool is_whole_character_map(std::string_view precompiled) {
  const auto word = [&](std::size_t place) {
    std::uint32_t value = 0;
    std::memcpy(&value, precompiled.data() + 4 * place, 4);
    return value;
  };
  if (precompiled.size() <= 4 || precompiled.back() != '\0') return false;
  const std::size_t trie_bytes = word(0);
  if (trie_bytes == 0 || trie_bytes % 1024 != 0 || 4 + trie_bytes >= precompiled.size()) return false;

  constexpr std::uint32_t is_value = 1U << 31;
  constexpr std::uint32_t has_far_children = 1U << 9;
  constexpr std::uint32_t has_value = 1U << 8;
  const std::size_t units = trie_bytes / 4;
  for (std::size_t place = 0; place < units; ++place) {
    const std::uint32_t unit = word(1 + place);
    if (place > 0 && (unit & is_value) != 0) continue;
    const std::size_t children = place ^ (unit >> 10 << ((unit & has_far_children) != 0 ? 8 : 0));
    if (children >= units) return false;
    if ((unit & has_value) != 0 && 4 + trie_bytes + (word(1 + children) & ~is_value) >= precompiled.size())
      return false;
  }
  return true;
}

}  // namespace sweepmap
