#include "text/spec.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "common/hash.hpp"

namespace sweepmap {

// Stored run ids depend on every byte here. A new setting may enter only where it is not at its default.
std::string fingerprint_of(const TokenizerSpec& spec) {
  Sha256 hash;
  if (spec.algorithm == Algorithm::word_pieces) {
    const BertNormalizer& normalizer = spec.normalizer;
    hash.add_field(std::format("word pieces {} {} {}", normalizer.separate_chinese, normalizer.strip_accents,
                               normalizer.lower_case));
  } else {
    hash.add_field(std::format("byte pairs {}", spec.prefix_space));
  }
  hash.add_field(std::format("{} {} {} {} {}", spec.layout == PairLayout::bert ? "bert" : "roberta", spec.cls, spec.sep,
                             spec.unknown.value_or(-1), spec.cut_start));

  std::vector<std::pair<TokenId, std::string_view>> tokens;
  tokens.reserve(spec.vocabulary.size());
  for (const auto& [token, id] : spec.vocabulary) tokens.emplace_back(id, token);
  std::ranges::sort(tokens);
  hash.add_field(std::format("{} {} {}", tokens.size(), spec.merges.size(), spec.added.size()));
  for (const auto& [id, token] : tokens) hash.add_field(std::to_string(id)).add_field(token);
  for (const Merge& merge : spec.merges) hash.add_field(std::format("{} {}", merge.left, merge.right));
  for (const AddedToken& token : spec.added) {
    hash.add_field(std::format("{} {} {} {} {}", token.id, token.takes_space_before, token.takes_space_after,
                               token.normalized, token.content));
  }
  if (spec.layout == PairLayout::bert && !spec.gives_token_types) hash.add_field("no token types");
  return hash.hex();
}

}  // namespace sweepmap
