#include "text/class_rules.hpp"

#include <algorithm>

#include "text/layout_json.hpp"
#include "text/pattern.hpp"
#include "text/tokenizer_json.hpp"

namespace sweepmap {
namespace {

bool is_cased(const Vocabulary& vocabulary) {
  const BertNormalizer lower{.separate_chinese = false, .strip_accents = false, .lower_case = true};
  const BertNormalizer keep{.separate_chinese = false, .strip_accents = false, .lower_case = false};
  const auto has_capital = [&](const auto& entry) {
    const std::string& token = entry.first;
    return !token.starts_with('[') && !token.starts_with('<') && lower(token) != keep(token);
  };
  // An uncased one may have a stray capital.
  return 1000 * std::ranges::count_if(vocabulary, has_capital) > std::ssize(vocabulary);
}

// `spec` is as the vocabulary's file has it.
bool lowers_case(const TokenizerFiles& files, const TokenizerSpec& spec) {
  if (const JsonValue told = files.config["do_lower_case"]; !told.is_null()) return told.flag_or(true);
  if (files.tokenizer.exists()) return spec.normalizer.lower_case;
  if (!is_cased(spec.vocabulary)) return true;
  throw InputError(
      "{}: vocab.txt has capital letters, and no file says whether texts keep theirs. Write {{\"do_lower_case\": "
      "false}}, or true, in tokenizer_config.json there",
      files.folder.string());
}

void apply_word_piece_rules(const TokenizerFiles& files, const SpecialTokens& special, TokenizerSpec& spec) {
  spec.normalizer.separate_chinese = files.config["tokenize_chinese_chars"].flag_or(true);
  spec.normalizer.lower_case = lowers_case(files, spec);
  spec.normalizer.strip_accents = files.config["strip_accents"].flag_or(spec.normalizer.lower_case);
  const auto unknown = spec.vocabulary.find(special.by_role.at("unk_token"));
  if (unknown != spec.vocabulary.end()) spec.unknown = unknown->second;
}

// XLM-R's and CamemBERT's. Of the normaliser in the files, they keep the character map.
void apply_xlm_roberta_rules(const TokenizerFiles& files, std::vector<NormalizerStep> in_files, TokenizerSpec& spec) {
  const auto map = std::ranges::find(in_files, NormalizerStep::Kind::character_map, &NormalizerStep::kind);
  if (map != in_files.end()) spec.normalizer_steps = {std::move(*map)};
  // For these classes, null is false.
  const bool has_prefix = files.config["add_prefix_space"].flag_or(!files.config.root().has("add_prefix_space"));
  spec.splitter_steps = metaspace_steps(has_prefix ? std::optional(SplitterStep::Kind::prefix) : std::nullopt, true);
  spec.splitter_steps.insert(spec.splitter_steps.begin(), {SplitterStep::Kind::at_white_space});
}

// This class has NFC in place of the character map.
void apply_deberta_rules(const TokenizerFiles& files, TokenizerSpec& spec) {
  files.config["split_by_punct"].require_default(false);
  if (files.config.root().has("add_prefix_space") && !files.config["add_prefix_space"].flag_or(false))
    files.config["add_prefix_space"].unsupported();
  using enum NormalizerStep::Kind;
  spec.normalizer_steps = {{replace_pattern, " ", std::string(patterns::extra_white_space)}, {nfc}, {strip_end}};
  if (files.config["do_lower_case"].flag_or(false))
    spec.normalizer_steps.insert(spec.normalizer_steps.begin(), {lower_case});
  spec.splitter_steps = metaspace_steps(SplitterStep::Kind::prefix, true);
}

void apply_qwen2_rules(const TokenizerFiles& files, const SpecialTokens& special, TokenizerSpec& spec) {
  spec.normalizer_steps = {{NormalizerStep::Kind::nfc}};
  spec.splitter_steps = byte_level_steps(files.config["add_prefix_space"].flag_or(false), false);
  spec.splitter_steps.insert(spec.splitter_steps.begin(),
                             {SplitterStep::Kind::around_matches, std::string(patterns::qwen2)});
  // The class adds its special tokens once more, without their options.
  for (AddedToken& token : spec.added) {
    if (std::ranges::count(special.all, token.content, &AddedToken::content) > 0) token = {token.content, token.id};
  }
}

void apply_llama_rules(const TokenizerFiles& files, TokenizerSpec& spec) {
  using enum SplitterStep::Kind;
  const auto where = files.config["legacy"].flag_or(false) ? prefix : prefix_at_start;
  spec.splitter_steps =
      metaspace_steps(files.config["add_prefix_space"].flag_or(true) ? std::optional(where) : std::nullopt, false);
}

// The first piece with the token's text. CamemBERT's vocabulary may have two.
TokenId first_unknown_piece(const TokenizerFiles& files, const SpecialTokens& special, const TokenizerSpec& spec) {
  const std::string& token = special.by_role.at("unk_token");
  const auto last = spec.vocabulary.find(token);
  if (last == spec.vocabulary.end()) files.token_setting("unk_token").unsupported();
  if (spec.vocabulary.size() == spec.scores.size()) return last->second;
  if (!files.tokenizer.exists()) return last->second;
  const auto pieces = files.tokenizer["model"]["vocab"].scored_pieces();
  return static_cast<TokenId>(std::ranges::find(pieces, token, &ScoredPiece::text) - pieces.begin());
}

}  // namespace

void apply_class_rules(const TokenizerFiles& files, TokenizerKind kind, const SpecialTokens& special,
                       TokenizerSpec& spec) {
  using enum TokenizerKind;
  if (takes_layout_from_file(kind)) spec.layout = read_layout(files.tokenizer["post_processor"]);
  if (kind == generic) {
    // transformers parses the file, and then a copy of what it made of it.
    for (double& score : spec.scores) score = as_tokenizers_reads(as_tokenizers_reads(score));
    return;
  }

  const auto id_of = [&](const std::string& role) {
    const auto found = std::ranges::find(spec.added, special.by_role.at(role), &AddedToken::content);
    if (found == spec.added.end()) files.token_setting(role).unsupported();
    return found->id;
  };
  std::vector<NormalizerStep> in_files = std::exchange(spec.normalizer_steps, {});
  spec.unknown.reset();
  spec.keeps_known_words = false;
  switch (kind) {
    case bert:
    case mpnet:
      spec.layout = (kind == bert ? bert_layout : roberta_layout)(id_of("cls_token"), id_of("sep_token"));
      return apply_word_piece_rules(files, special, spec);
    case roberta:
      spec.layout = roberta_layout(id_of("cls_token"), id_of("sep_token"));
      [[fallthrough]];
    case gpt2:
      spec.splitter_steps = byte_level_steps(files.config["add_prefix_space"].flag_or(false), true);
      return;
    case xlm_roberta:
    case camembert:
      spec.layout = roberta_layout(id_of("bos_token"), id_of("eos_token"));
      spec.unknown = kind == camembert ? first_unknown_piece(files, special, spec) : 3;
      return apply_xlm_roberta_rules(files, std::move(in_files), spec);
    case deberta_v2:
      spec.layout = bert_layout(id_of("cls_token"), id_of("sep_token"));
      spec.unknown = first_unknown_piece(files, special, spec);
      // With another score, transformers would not know the piece for the unknown token.
      if (spec.scores[*spec.unknown] != 0) files.token_setting("unk_token").unsupported();
      return apply_deberta_rules(files, spec);
    case qwen2:
      return apply_qwen2_rules(files, special, spec);
    case llama:
      return apply_llama_rules(files, spec);
    case generic:
      return;
  }
}

}  // namespace sweepmap
