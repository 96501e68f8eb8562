#include "text/added_tokens.hpp"

#include <algorithm>

#include "text/unicode.hpp"

namespace sweepmap {

void AddedTokenFinder::add(AddedToken token) {
  if (token.content.empty()) return;
  const std::string content = token.content;
  auto& lengths = lengths_[static_cast<unsigned char>(content.front())];
  const auto place = std::ranges::lower_bound(lengths, content.size(), std::greater{});
  if (place == lengths.end() || *place != content.size()) lengths.insert(place, content.size());
  tokens_.emplace(content, std::move(token));
}

const AddedToken* AddedTokenFinder::longest_at_start(std::string_view text) const {
  for (const std::size_t length : lengths_[static_cast<unsigned char>(text.front())]) {
    if (length > text.size()) continue;
    if (const auto found = tokens_.find(text.substr(0, length)); found != tokens_.end()) return &found->second;
  }
  return nullptr;
}

std::vector<Segment> AddedTokenFinder::split(std::string_view text) const {
  std::vector<Segment> segments;
  std::size_t start = 0;
  for (std::size_t position = 0; !tokens_.empty() && position < text.size();) {
    const AddedToken* token = longest_at_start(text.substr(position));
    if (token == nullptr) {
      ++position;
      continue;
    }
    // A token may begin inside the space that the one before it took.
    const std::string_view before = text.substr(start, std::max(position, start) - start);
    segments.push_back({token->takes_space_before ? unicode::trim_end(before) : before, token->id});
    position += token->content.size();
    start = token->takes_space_after ? text.size() - unicode::trim_start(text.substr(position)).size() : position;
  }
  segments.push_back({text.substr(start), std::nullopt});
  return segments;
}

}  // namespace sweepmap
