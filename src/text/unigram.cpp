#include "text/unigram.hpp"

#include <algorithm>

namespace sweepmap {

Unigram::Unigram(const TokenizerSpec& spec) : spec_(&spec) {
  if (spec.scores.empty()) return;
  constexpr double unknown_penalty = 10;
  unknown_score_ = std::ranges::min(spec.scores) - unknown_penalty;
  for (const auto& [piece, id] : spec.vocabulary) longest_piece_ = std::max(longest_piece_, piece.size());
}

std::vector<TokenId> Unigram::encode(std::string_view word) const {
  const Vocabulary& vocabulary = spec_->vocabulary;
  const TokenId unknown = spec_->unknown.value_or(0);
  const auto character_end = [&](std::size_t place) {
    for (++place; place < word.size() && (word[place] & 0xC0) == 0x80;) ++place;
    return place;
  };

  // For each place, the last piece of the best way to it. Of equals the first found stays, which is the longest.
  struct Way {
    double score = 0;
    std::size_t start = 0;
    TokenId id = -1;
  };
  std::vector<Way> best(word.size() + 1);
  for (std::size_t start = 0; start < word.size(); start = character_end(start)) {
    const auto offer = [&](std::size_t end, TokenId id, double score) {
      score += best[start].score;
      if (best[end].id < 0 || score > best[end].score) best[end] = {score, start, id};
    };
    const std::size_t first_end = character_end(start);
    const std::size_t last_end = std::min(word.size(), std::max(first_end, start + longest_piece_));
    for (std::size_t end = first_end; end <= last_end; end = character_end(end)) {
      if (const auto found = vocabulary.find(word.substr(start, end - start)); found != vocabulary.end()) {
        offer(end, found->second, spec_->scores[found->second]);
      } else if (end == first_end) {
        offer(end, unknown, unknown_score_);
      }
    }
  }

  std::vector<TokenId> ids;
  for (std::size_t end = word.size(); end > 0;) {
    auto [score, start, id] = best[end];
    if (id == unknown) {
      // A run of unknown characters is one piece.
      while (start > 0 && best[start].id == unknown) start = best[start].start;
      if (const auto found = vocabulary.find(word.substr(start, end - start)); found != vocabulary.end())
        id = found->second;
    }
    ids.push_back(id);
    end = start;
  }
  std::ranges::reverse(ids);
  return ids;
}

}  // namespace sweepmap
