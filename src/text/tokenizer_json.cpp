#include "text/tokenizer_json.hpp"

#include "text/vocabulary_files.hpp"

namespace sweepmap {
namespace {

void require_text(const JsonValue& value, std::string_view expected) {
  if (value.text_or("") != expected) value.unsupported();
}

void require_default(const JsonValue& value, bool expected) {
  if (value.flag_or(expected) != expected) value.unsupported();
}

std::optional<TokenId> unknown_token(const JsonValue& name, const Vocabulary& vocabulary) {
  const auto found = name.is_null() ? vocabulary.end() : vocabulary.find(name.text());
  return found == vocabulary.end() ? std::nullopt : std::optional(found->second);
}

TokenizerSpec read_word_pieces(const JsonFile& file) {
  const JsonValue normalizer = file["normalizer"];
  const JsonValue model = file["model"];
  require_text(normalizer["type"], "BertNormalizer");
  require_default(normalizer["clean_text"], true);
  require_text(file["pre_tokenizer"]["type"], "BertPreTokenizer");
  require_text(model["continuing_subword_prefix"], "##");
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
  const JsonValue splitter = file["pre_tokenizer"];
  const JsonValue model = file["model"];
  require_text(file["normalizer"]["type"], "");
  require_text(splitter["type"], "ByteLevel");
  require_default(splitter["use_regex"], true);
  for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix"}) require_text(model[key], "");
  for (const char* key : {"fuse_unk", "byte_fallback", "ignore_merges"}) require_default(model[key], false);
  if (const JsonValue dropout = model["dropout"]; !dropout.is_null() && !dropout.is_zero()) dropout.unsupported();
  if (!model["merges"].is_list()) model["merges"].damaged("should be a list");

  TokenizerSpec spec{.algorithm = Algorithm::byte_pairs, .vocabulary = model["vocab"].vocabulary()};
  spec.unknown = unknown_token(model["unk_token"], spec.vocabulary);
  spec.prefix_space = splitter["add_prefix_space"].flag_or(true);
  for (const JsonValue& entry : model["merges"].items()) spec.merges.push_back(read_merge(entry, spec.vocabulary));
  return spec;
}

// The id in a [token, id] pair.
TokenId id_in_pair(const JsonValue& value) {
  const auto pair = value.items();
  if (pair.size() != 2) value.damaged("should be a token and its id");
  return pair[1].id();
}

// A template as text, with each piece's type: "101:0 A:0 102:0".
std::string spell_template(const JsonValue& pieces, const JsonValue& special_tokens) {
  std::string text;
  for (const JsonValue& item : pieces.items()) {
    const bool special = item.has("SpecialToken");
    const JsonValue piece = item[special ? "SpecialToken" : "Sequence"];
    const std::string type = ":" + std::to_string(piece["type_id"].id()) + " ";
    if (!special) {
      text += piece["id"].text() + type;
      continue;
    }
    for (const JsonValue& id : special_tokens[piece["id"].text()]["ids"].items())
      text += std::to_string(id.id()) + type;
  }
  return text;
}

void read_template(const JsonValue& processor, TokenizerSpec& spec) {
  const JsonValue special_tokens = processor["special_tokens"];
  const auto single = processor["single"].items();
  if (single.size() != 3) processor["single"].unsupported();
  const auto id_of = [&](const JsonValue& item) {
    const auto ids = special_tokens[item["SpecialToken"]["id"].text_or("")]["ids"].items();
    if (ids.size() != 1) processor["single"].unsupported();
    return ids[0].id();
  };
  spec.cls = id_of(single.front());
  spec.sep = id_of(single.back());

  const std::string first = std::format("{}:0 A:0 {}:0 ", spec.cls, spec.sep);
  if (spell_template(processor["single"], special_tokens) != first) processor["single"].unsupported();
  const std::string pair = spell_template(processor["pair"], special_tokens);
  if (pair == std::format("{}B:1 {}:1 ", first, spec.sep)) {
    spec.layout = PairLayout::bert;
  } else if (pair == std::format("{0}{1}:0 B:0 {1}:0 ", first, spec.sep)) {
    spec.layout = PairLayout::roberta;
  } else {
    processor["pair"].unsupported();
  }
}

}  // namespace

TokenizerSpec read_text_pipeline(const JsonFile& file) {
  const JsonValue model = file["model"];
  if (!model.is_object()) model.damaged("is missing");
  // Early files leave the type out.
  const char* implied = model.has("merges") ? "BPE" : model.has("max_input_chars_per_word") ? "WordPiece" : "";
  const std::string type = model["type"].text_or(implied);
  if (type == "WordPiece") return read_word_pieces(file);
  if (type == "BPE") return read_byte_pairs(file);
  model["type"].unsupported();
}

void read_pair_layout(const JsonFile& file, TokenizerSpec& spec) {
  const JsonValue processor = file["post_processor"];
  const std::string type = processor["type"].text_or("");
  if (type == "TemplateProcessing") return read_template(processor, spec);
  if (type != "BertProcessing" && type != "RobertaProcessing") processor["type"].unsupported();
  spec.layout = type == "BertProcessing" ? PairLayout::bert : PairLayout::roberta;
  spec.cls = id_in_pair(processor["cls"]);
  spec.sep = id_in_pair(processor["sep"]);
}

}  // namespace sweepmap
