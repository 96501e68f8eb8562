#include "text/spec.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "common/hash.hpp"
#include "text/pattern.hpp"

namespace sweepmap {

namespace {

std::string spell_algorithm(const TokenizerSpec& spec) {
  if (spec.algorithm == Algorithm::word_pieces) {
    const BertNormalizer& normalizer = spec.normalizer;
    return std::format("word pieces {} {} {}", normalizer.separate_chinese, normalizer.strip_accents,
                       normalizer.lower_case);
  }
  std::string text = spec.algorithm == Algorithm::unigram      ? "unigram"
                     : spec.algorithm == Algorithm::byte_pairs ? "byte pairs"
                                                               : "character pairs";
  if (spec.keeps_known_words) text += " keeping known words";
  if (spec.fuses_unknown) text += " fusing unknown";
  for (const bool prefix_space : {false, true}) {
    if (spec.normalizer_steps.empty() && spec.splitter_steps == byte_level_steps(prefix_space, true))
      return std::format("{} {}", text, prefix_space);
  }
  for (const NormalizerStep& step : spec.normalizer_steps)
    text += std::format(" normalize {} {} {}", static_cast<char>(step.kind), sha256(step.text), sha256(step.sought));
  for (const SplitterStep& step : spec.splitter_steps)
    text += std::format(" split {} {}", static_cast<char>(step.kind), sha256(step.text));
  return text;
}

std::string spell_layout(const Layout& layout, bool with_types) {
  const TokenId cls = layout.single.front().id;
  const TokenId sep = layout.single.back().id;
  if (layout == bert_layout(cls, sep)) return std::format("bert {} {}", cls, sep);
  if (layout == roberta_layout(cls, sep)) return std::format("roberta {} {}", cls, sep);
  std::string text;
  for (const auto* items : {&layout.single, &layout.pair}) {
    for (const auto& [kind, id, type] : *items) {
      text += kind == LayoutItem::Kind::token ? std::to_string(id) : kind == LayoutItem::Kind::text_a ? "A" : "B";
      text += std::format(":{} ", with_types ? type : 0);
    }
    text += ";";
  }
  return text;
}

}  // namespace

TokenizerSpec unigram_spec(std::vector<ScoredPiece> pieces) {
  TokenizerSpec spec{.algorithm = Algorithm::unigram, .vocabulary = Vocabulary(pieces.size())};
  for (ScoredPiece& piece : pieces) {
    spec.vocabulary[std::move(piece.text)] = static_cast<TokenId>(spec.scores.size());
    spec.scores.push_back(piece.score);
  }
  return spec;
}

std::vector<SplitterStep> byte_level_steps(bool prefix_space, bool splits) {
  std::vector<SplitterStep> steps;
  if (prefix_space) steps.push_back({SplitterStep::Kind::prefix, " "});
  if (splits) steps.push_back({SplitterStep::Kind::around_matches, std::string(patterns::gpt2)});
  return steps;
}

std::vector<SplitterStep> metaspace_steps(std::optional<SplitterStep::Kind> prefix, bool splits) {
  std::vector<SplitterStep> steps{{SplitterStep::Kind::mark_spaces}};
  if (prefix) steps.push_back({*prefix, std::string(space_mark)});
  if (splits) steps.push_back({SplitterStep::Kind::before_marks});
  return steps;
}

std::string text_of_token(TokenId id, const TokenizerSpec& spec) {
  if (const auto added = std::ranges::find(spec.added, id, &AddedToken::id); added != spec.added.end())
    return added->content;
  const auto found = std::ranges::find(spec.vocabulary, id, &Vocabulary::value_type::second);
  return found == spec.vocabulary.end() ? "" : found->first;
}

// Stored run ids depend on every byte here. A new setting may enter only where it is not at its default.
std::string fingerprint_of(const TokenizerSpec& spec, const Layout& layout, const std::string& text_template) {
  Sha256 hash;
  hash.add_field(spell_algorithm(spec));
  hash.add_field(
      std::format("{} {} {}", spell_layout(layout, spec.gives_token_types), spec.unknown.value_or(-1), spec.cut_start));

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
  if (!spec.gives_token_types && layout == bert_layout(layout.single.front().id, layout.single.back().id))
    hash.add_field("no token types");
  if (!spec.scores.empty())
    hash.add_field({reinterpret_cast<const char*>(spec.scores.data()), spec.scores.size() * sizeof(double)});
  if (!text_template.empty()) hash.add_field(text_template);
  return hash.hex();
}

}  // namespace sweepmap
