#include "text/tokenizer_json.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "text/byte_pairs.hpp"
#include "text/steps_json.hpp"
#include "text/vocabulary_files.hpp"

namespace sweepmap {
namespace {

std::optional<TokenId> unknown_token(const JsonValue& name, const Vocabulary& vocabulary) {
  const auto found = name.is_null() ? vocabulary.end() : vocabulary.find(name.text());
  return found == vocabulary.end() ? std::nullopt : std::optional(found->second);
}

TokenizerSpec read_word_pieces(const JsonFile& file) {
  const JsonValue normalizer = file["normalizer"];
  const JsonValue model = file["model"];
  normalizer["type"].require_text("BertNormalizer");
  normalizer["clean_text"].require_default(true);
  file["pre_tokenizer"]["type"].require_text("BertPreTokenizer");
  model["continuing_subword_prefix"].require_text("##");
  if (const JsonValue limit = model["max_input_chars_per_word"]; limit.id() != 100) limit.unsupported();

  TokenizerSpec spec{.algorithm = Algorithm::word_pieces, .vocabulary = model["vocab"].vocabulary()};
  spec.unknown = unknown_token(model["unk_token"], spec.vocabulary);
  spec.normalizer.separate_chinese = normalizer["handle_chinese_chars"].flag_or(true);
  spec.normalizer.lower_case = normalizer["lowercase"].flag_or(true);
  spec.normalizer.strip_accents = normalizer["strip_accents"].flag_or(spec.normalizer.lower_case);
  return spec;
}

Merge read_merge(const JsonValue& entry, const Vocabulary& vocabulary) {
  std::optional<Merge> merge;
  if (entry.is_text()) {
    merge = find_merge(entry.text(), vocabulary);
  } else if (const auto pair = entry.items(); pair.size() == 2) {
    merge = find_merge(pair[0].text(), pair[1].text(), vocabulary);
  }
  if (!merge) entry.damaged("is not two tokens of the vocabulary that join into a third");
  return *merge;
}

TokenizerSpec read_byte_pairs(const JsonFile& file) {
  const JsonValue model = file["model"];
  const bool of_characters = model["byte_fallback"].flag_or(false);
  for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix"}) model[key].require_text("");
  if (!of_characters) model["fuse_unk"].require_default(false);
  if (const JsonValue dropout = model["dropout"]; !dropout.is_null() && !dropout.is_zero()) dropout.unsupported();
  if (!model["merges"].is_list()) model["merges"].damaged("should be a list");

  TokenizerSpec spec{.algorithm = of_characters ? Algorithm::character_pairs : Algorithm::byte_pairs,
                     .vocabulary = model["vocab"].vocabulary()};
  const auto has_byte = [&](unsigned byte) { return spec.vocabulary.contains(fallback_token(byte)); };
  if (!of_characters || !std::ranges::all_of(std::views::iota(0U, 256U), has_byte)) {
    spec.unknown = unknown_token(model["unk_token"], spec.vocabulary);
    spec.fuses_unknown = model["fuse_unk"].flag_or(false);
  }
  spec.keeps_known_words = model["ignore_merges"].flag_or(false);
  for (const JsonValue& entry : model["merges"].items()) spec.merges.push_back(read_merge(entry, spec.vocabulary));
  return spec;
}

TokenizerSpec read_unigram(const JsonFile& file) {
  const JsonValue model = file["model"];
  model["byte_fallback"].require_default(false);
  if (model["unk_id"].is_null()) model["unk_id"].unsupported();
  TokenizerSpec spec = unigram_spec(model["vocab"].scored_pieces());
  if (model["unk_id"].id() >= std::ssize(spec.scores)) model["unk_id"].damaged("is beyond the vocabulary");
  spec.unknown = model["unk_id"].id();
  return spec;
}

}  // namespace

TokenizerSpec read_text_pipeline(const JsonFile& file) {
  const JsonValue model = file["model"];
  if (!model.is_object()) model.damaged("is missing");
  // Early files leave the type out.
  const char* implied = model.has("merges")                     ? "BPE"
                        : model.has("max_input_chars_per_word") ? "WordPiece"
                        : model.has("unk_id")                   ? "Unigram"
                                                                : "";
  const std::string type = model["type"].text_or(implied);
  if (type == "WordPiece") return read_word_pieces(file);
  if (type != "BPE" && type != "Unigram") model["type"].unsupported();
  TokenizerSpec spec = type == "BPE" ? read_byte_pairs(file) : read_unigram(file);
  spec.normalizer_steps = read_normalizer_steps(file["normalizer"]);
  spec.splitter_steps = read_splitter_steps(file["pre_tokenizer"], spec.algorithm == Algorithm::byte_pairs);
  return spec;
}

// Its parser divides all the digits, as a whole number, by a power of ten, and so rounds twice.
double as_tokenizers_reads(double score) {
  if (std::abs(score) < 1e-5 || std::abs(score) > 1e15) return score;
  const std::string text = std::format("{}", std::abs(score));
  const std::size_t point = text.find('.');
  if (point == std::string::npos || text.find('e') != std::string::npos) return score;
  const std::uint64_t digits = std::stoull(text.substr(0, point) + text.substr(point + 1));
  return std::copysign(static_cast<double>(digits) / std::pow(10.0, text.size() - point - 1), score);
}

}  // namespace sweepmap
