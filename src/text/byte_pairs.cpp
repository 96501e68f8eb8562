#include "text/byte_pairs.hpp"

#include <algorithm>
#include <format>
#include <numeric>
#include <queue>
#include <string>
#include <utility>

#include "text/unicode.hpp"

namespace sweepmap {
namespace {

std::uint64_t pair_key(TokenId left, TokenId right) {
  return std::uint64_t{static_cast<std::uint32_t>(left)} << 32 | static_cast<std::uint32_t>(right);
}

}  // namespace

std::string fallback_token(unsigned byte) { return std::format("<0x{:02X}>", byte); }

BytePairs::BytePairs(const TokenizerSpec& spec) : spec_(&spec) {
  // A vocabulary of bytes spells each visible Latin-1 byte as itself, and the others as U+0100 and up.
  char32_t stand_in = 0x100;
  for (char32_t byte = 0; byte < byte_ids_.size(); ++byte) {
    const bool visible = (byte > ' ' && byte <= '~') || (byte > 0xA0 && byte != 0xAD);
    std::string& spelling = byte_tokens_[byte];
    unicode::append(spelling, visible ? byte : stand_in++);
    if (spec.algorithm == Algorithm::character_pairs) spelling = fallback_token(byte);
    const auto found = spec.vocabulary.find(spelling);
    if (found != spec.vocabulary.end()) byte_ids_[byte] = found->second;
  }
  rules_.reserve(spec.merges.size());
  for (std::size_t rank = 0; rank < spec.merges.size(); ++rank) {
    const Merge& merge = spec.merges[rank];
    rules_[pair_key(merge.left, merge.right)] = {rank, merge.result};  // Of repeated merges the last counts.
  }
}

const BytePairs::Rule* BytePairs::rule_for(TokenId left, TokenId right) const {
  const auto found = rules_.find(pair_key(left, right));
  return found == rules_.end() ? nullptr : &found->second;
}

std::optional<TokenId> BytePairs::whole_word(std::string_view word) const {
  std::string spelling;
  if (spec_->algorithm == Algorithm::byte_pairs) {
    for (const char byte : word) spelling += byte_tokens_[static_cast<unsigned char>(byte)];
    word = spelling;
  }
  const auto found = spec_->vocabulary.find(word);
  return found == spec_->vocabulary.end() ? std::nullopt : std::optional(found->second);
}

std::vector<TokenId> BytePairs::unmerged(std::string_view word) const {
  const auto id_of = [&](char byte) { return byte_ids_[static_cast<unsigned char>(byte)]; };
  std::vector<TokenId> ids;
  if (spec_->algorithm == Algorithm::byte_pairs) {
    for (const char byte : word) {
      if (const auto id = id_of(byte) ? id_of(byte) : spec_->unknown) ids.push_back(*id);
    }
    return ids;
  }
  // As in `tokenizers`, an unknown character waits for the next known one, and so comes after any bytes between them.
  bool is_unknown_waiting = false;
  const auto add_unknown = [&] {
    if (std::exchange(is_unknown_waiting, false) && spec_->unknown) ids.push_back(*spec_->unknown);
  };
  for (std::size_t end = 0; end < word.size();) {
    const std::size_t start = end;
    unicode::next(word, end);
    const std::string_view character = word.substr(start, end - start);
    if (const auto id = whole_word(character)) {
      add_unknown();
      ids.push_back(*id);
    } else if (std::ranges::all_of(character, [&](char byte) { return id_of(byte).has_value(); })) {
      for (const char byte : character) ids.push_back(id_of(byte).value_or(0));
    } else {
      if (!spec_->fuses_unknown) add_unknown();
      is_unknown_waiting = true;
    }
  }
  add_unknown();
  return ids;
}

std::vector<TokenId> BytePairs::encode(std::string_view word) const {
  if (const auto id = spec_->keeps_known_words ? whole_word(word) : std::nullopt) return {*id};
  constexpr TokenId merged_away = -1;
  std::vector<TokenId> ids = unmerged(word);

  // A linked list and a heap keep a very long word from taking quadratic time.
  const auto count = std::ssize(ids);
  std::vector<std::ptrdiff_t> previous(count);
  std::vector<std::ptrdiff_t> next(count);
  std::iota(previous.begin(), previous.end(), -1);
  std::iota(next.begin(), next.end(), 1);
  const auto rule_at = [&](std::ptrdiff_t left) {
    return left >= 0 && next[left] < count ? rule_for(ids[left], ids[next[left]]) : nullptr;
  };
  using RankAndPlace = std::pair<std::size_t, std::ptrdiff_t>;
  std::priority_queue<RankAndPlace, std::vector<RankAndPlace>, std::greater<>> candidates;
  const auto consider = [&](std::ptrdiff_t left) {
    if (const Rule* rule = rule_at(left)) candidates.emplace(rule->rank, left);
  };

  for (std::ptrdiff_t left = 0; left < count; ++left) consider(left);
  while (!candidates.empty()) {
    const auto [rank, left] = candidates.top();
    candidates.pop();
    const Rule* rule = rule_at(left);
    if (rule == nullptr || rule->rank != rank) continue;  // An earlier merge took one of the two.
    const std::ptrdiff_t right = next[left];
    ids[left] = rule->result;
    ids[right] = merged_away;
    next[left] = next[right];
    if (next[left] < count) previous[next[left]] = left;
    consider(previous[left]);
    consider(left);
  }
  std::erase(ids, merged_away);
  return ids;
}

}  // namespace sweepmap
