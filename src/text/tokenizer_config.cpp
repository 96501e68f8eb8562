// Puts a folder's files together as transformers 5's AutoTokenizer does. The BERT and RoBERTa classes take only the
// vocabulary and the added tokens from tokenizer.json, and all else from tokenizer_config.json or their own defaults.
// The generic class takes tokenizer.json as it is. The one departure: a cased vocabulary is never lower-cased unasked.
#include <algorithm>
#include <charconv>
#include <map>

#include "text/json_file.hpp"
#include "text/spec.hpp"
#include "text/tokenizer.hpp"
#include "text/tokenizer_json.hpp"
#include "text/vocabulary_files.hpp"

namespace sweepmap {
namespace {

struct Files {
  fs::path folder;
  JsonFile tokenizer{folder / "tokenizer.json"};
  JsonFile config{folder / "tokenizer_config.json"};
  JsonFile model_config{folder / "config.json"};
  // A config with added_tokens_decoder replaces the two older files.
  bool legacy = !config.root().has("added_tokens_decoder");
  JsonFile special_tokens{legacy ? folder / "special_tokens_map.json" : fs::path()};
  JsonFile added_tokens{legacy ? folder / "added_tokens.json" : fs::path()};

  [[nodiscard]] JsonValue token_setting(const std::string& key) const {
    return special_tokens.root().has(key) ? special_tokens[key] : config[key];
  }
};

// MPNet's has BERT's word pieces and RoBERTa's separators.
enum class TokenizerClass { bert, roberta, mpnet, generic };

bool has_word_pieces(TokenizerClass type) { return type == TokenizerClass::bert || type == TokenizerClass::mpnet; }

// The class that the files name, if any, without the "Fast" that older ones add.
std::pair<JsonValue, std::string> named_class(const Files& files) {
  const JsonValue own = files.config["tokenizer_class"];
  const JsonValue name = own.is_null() ? files.model_config["tokenizer_class"] : own;
  std::string text = name.text_or("");
  if (text.ends_with("TokenizerFast")) text.resize(text.size() - 4);
  return {name, text};
}

TokenizerClass class_of(const Files& files) {
  if (const auto [name, text] = named_class(files); !name.is_null()) {
    if (text == "BertTokenizer" || text == "DistilBertTokenizer" || text == "ElectraTokenizer")
      return TokenizerClass::bert;
    if (text == "MPNetTokenizer") return TokenizerClass::mpnet;
    if (text == "RobertaTokenizer") return TokenizerClass::roberta;
    if (name.text() == "PreTrainedTokenizerFast" || text == "TokenizersBackend") return TokenizerClass::generic;
    name.unsupported();
  }
  const std::string model_type = files.model_config["model_type"].text_or("");
  if (model_type == "bert" || model_type == "distilbert" || model_type == "electra") return TokenizerClass::bert;
  if (model_type == "mpnet") return TokenizerClass::mpnet;
  if (model_type == "roberta") return TokenizerClass::roberta;
  if (files.tokenizer.exists()) return TokenizerClass::generic;
  return is_taken(files.folder / "vocab.txt") ? TokenizerClass::bert : TokenizerClass::roberta;
}

TokenizerSpec read_vocabulary(const Files& files, TokenizerClass type) {
  const fs::path& folder = files.folder;
  if (files.tokenizer.exists()) {
    TokenizerSpec spec = read_text_pipeline(files.tokenizer);
    const bool word_pieces = spec.algorithm == Algorithm::word_pieces;
    if (type != TokenizerClass::generic && word_pieces != has_word_pieces(type)) {
      throw InputError(
          "{}: tokenizer.json holds {}, but the configuration asks for {}'s tokenizer; set "
          "\"tokenizer_class\" in tokenizer_config.json to \"PreTrainedTokenizerFast\"",
          folder.string(), word_pieces ? "WordPiece" : "BPE", word_pieces ? "RoBERTa" : "BERT");
    }
    return spec;
  }
  if (has_word_pieces(type) && is_taken(folder / "vocab.txt")) {
    return {.algorithm = Algorithm::word_pieces, .vocabulary = read_vocabulary_lines(folder / "vocab.txt")};
  }
  if (type == TokenizerClass::roberta && is_taken(folder / "vocab.json")) {
    TokenizerSpec spec{.algorithm = Algorithm::byte_pairs,
                       .vocabulary = JsonFile(folder / "vocab.json").root().vocabulary()};
    spec.merges = read_merge_lines(folder / "merges.txt", spec.vocabulary);
    return spec;
  }
  throw InputError(
      "{}: no tokenizer here: it needs tokenizer.json, or vocab.txt for BERT, or vocab.json with merges.txt for "
      "RoBERTa. Save one beside the model with tokenizer.save_pretrained()",
      folder.string());
}

// From a string, or an object with options.
AddedToken read_token(const JsonValue& value, bool special) {
  if (value.is_text()) return {.content = value.text()};
  if (value["single_word"].flag_or(false)) value["single_word"].unsupported();
  return {.content = value["content"].text(),
          .takes_space_before = value["lstrip"].flag_or(false),
          .takes_space_after = value["rstrip"].flag_or(false),
          .normalized = value["normalized"].flag_or(!special && !value["special"].flag_or(false))};
}

struct SpecialTokens {
  std::vector<AddedToken> all;  // In the order in which those that are new get their ids.
  StringMap<std::string> by_role;
};

SpecialTokens read_special_tokens(const Files& files, TokenizerClass type) {
  struct Role {
    const char* key;
    const char* bert;
    const char* roberta;
  };
  constexpr Role roles[] = {{"bos_token", "", "<s>"},          {"eos_token", "", "</s>"},
                            {"unk_token", "[UNK]", "<unk>"},   {"sep_token", "[SEP]", "</s>"},
                            {"pad_token", "[PAD]", "<pad>"},   {"cls_token", "[CLS]", "<s>"},
                            {"mask_token", "[MASK]", "<mask>"}};
  SpecialTokens tokens;
  for (const Role& role : roles) {
    AddedToken token;
    if (const JsonValue value = files.token_setting(role.key); !value.is_null()) {
      token = read_token(value, true);
    } else if (type != TokenizerClass::generic && !files.config.root().has(role.key)) {
      const bool is_berts =
          type == TokenizerClass::bert || (type == TokenizerClass::mpnet && role.key == std::string_view("unk_token"));
      token.content = is_berts ? role.bert : role.roberta;
    }
    tokens.by_role[role.key] = token.content;
    tokens.all.push_back(token);
  }
  for (const std::string& key : files.config.root().keys()) {
    if (key.ends_with("_token") && !tokens.by_role.contains(key) && files.config[key].is_text()) {
      tokens.all.push_back(read_token(files.config[key], true));
    }
  }
  for (const char* key : {"extra_special_tokens", "additional_special_tokens"}) {
    const JsonValue extra = files.token_setting(key);
    if (extra.is_object()) {
      for (const std::string& name : extra.keys()) tokens.all.push_back(read_token(extra[name], true));
    } else {
      for (const JsonValue& item : extra.items()) tokens.all.push_back(read_token(item, true));
    }
  }
  return tokens;
}

// Whether a token of added_tokens.json is matched as written. For transformers 5, neither a class's default tokens
// nor the additional_special_tokens of special_tokens_map.json count here.
bool is_named_special(const Files& files, const SpecialTokens& special, const std::string& content) {
  for (const auto& [role, token] : special.by_role) {
    if (token == content && !files.token_setting(role).is_null()) return true;
  }
  const char* key =
      files.config.root().has("extra_special_tokens") ? "extra_special_tokens" : "additional_special_tokens";
  for (const JsonValue& list : {files.config[key], files.special_tokens["extra_special_tokens"]}) {
    if (list.is_object()) continue;
    for (const JsonValue& item : list.items()) {
      if (read_token(item, true).content == content) return true;
    }
  }
  return false;
}

// The added tokens whose ids the files state.
std::map<TokenId, AddedToken> read_numbered_tokens(const Files& files, TokenizerClass type,
                                                   const SpecialTokens& special) {
  std::map<TokenId, AddedToken> tokens;
  for (const std::string& content : files.added_tokens.root().keys()) {
    const bool ordinary = !is_named_special(files, special, content);
    tokens[files.added_tokens[content].id()] = {.content = content, .normalized = ordinary};
  }
  if (files.legacy || type == TokenizerClass::generic) {
    for (const JsonValue& item : files.tokenizer["added_tokens"].items()) {
      tokens[item["id"].id()] = read_token(item, false);
    }
  }
  const JsonValue decoder = files.config["added_tokens_decoder"];
  for (const std::string& key : decoder.keys()) {
    TokenId id = 0;
    const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), id);
    if (error != std::errc{} || end != key.data() + key.size()) decoder[key].damaged("should be named by its id");
    tokens[id] = read_token(decoder[key], false);
  }
  return tokens;
}

// A token outside the vocabulary gets the next id. `tokenizers` does so even where a file states another; we refuse
// that, since the model was trained with one of the two and nothing says which.
StringMap<TokenId> add_tokens(const Files& files, TokenizerClass type, const SpecialTokens& special,
                              TokenizerSpec& spec) {
  StringMap<TokenId> ids;
  auto next_id = static_cast<TokenId>(spec.vocabulary.size());
  const auto add = [&](AddedToken token) {
    if (token.content.empty() || ids.contains(token.content)) return;
    const auto known = spec.vocabulary.find(token.content);
    token.id = known == spec.vocabulary.end() ? next_id++ : known->second;
    ids[token.content] = token.id;
    spec.added.push_back(std::move(token));
  };
  for (const auto& [stated_id, token] : read_numbered_tokens(files, type, special)) {
    add(token);
    if (!token.content.empty() && ids[token.content] != stated_id) {
      throw InputError(
          "{}: the added token '{}' is listed with id {}, but the vocabulary gives it {}. The tokenizer's "
          "files do not belong together; download or save them again",
          files.folder.string(), token.content, stated_id, ids[token.content]);
    }
  }
  for (const AddedToken& token : special.all) add(token);
  std::ranges::stable_sort(spec.added, {}, &AddedToken::id);
  return ids;
}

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
bool lowers_case(const Files& files, const TokenizerSpec& spec) {
  if (const JsonValue told = files.config["do_lower_case"]; !told.is_null()) return told.flag_or(true);
  if (files.tokenizer.exists()) return spec.normalizer.lower_case;
  if (!is_cased(spec.vocabulary)) return true;
  throw InputError(
      "{}: vocab.txt has capital letters, and no file says whether texts keep theirs. Write {{\"do_lower_case\": "
      "false}}, or true, in tokenizer_config.json there",
      files.folder.string());
}

bool gives_token_types(const Files& files, TokenizerClass type) {
  const JsonValue names = files.config["model_input_names"];
  if (names.is_null()) return type == TokenizerClass::bert && named_class(files).second != "DistilBertTokenizer";
  return std::ranges::count(names.items(), "token_type_ids", &JsonValue::text) > 0;
}

void apply_class(const Files& files, TokenizerClass type, const SpecialTokens& special, const StringMap<TokenId>& ids,
                 TokenizerSpec& spec) {
  const auto id_of = [&](const std::string& role) {
    const auto found = ids.find(special.by_role.at(role));
    if (found == ids.end()) files.token_setting(role).unsupported();
    return found->second;
  };
  spec.cls = id_of("cls_token");
  spec.sep = id_of("sep_token");
  spec.unknown.reset();
  spec.layout = type == TokenizerClass::bert ? PairLayout::bert : PairLayout::roberta;
  if (type == TokenizerClass::roberta) {
    spec.prefix_space = files.config["add_prefix_space"].flag_or(false);
    return;
  }
  spec.normalizer.separate_chinese = files.config["tokenize_chinese_chars"].flag_or(true);
  spec.normalizer.lower_case = lowers_case(files, spec);
  spec.normalizer.strip_accents = files.config["strip_accents"].flag_or(spec.normalizer.lower_case);
  const auto unknown = spec.vocabulary.find(special.by_role.at("unk_token"));
  if (unknown != spec.vocabulary.end()) spec.unknown = unknown->second;
}

bool cuts_start(const Files& files) {
  const JsonValue side = files.config["truncation_side"];
  if (side.is_null()) return files.tokenizer["truncation"]["direction"].text_or("Right") == "Left";
  if (side.text() != "left" && side.text() != "right") side.unsupported();
  return side.text() == "left";
}

}  // namespace

TokenizerSpec read_tokenizer_spec(const fs::path& folder) {
  const Files files{folder};
  const TokenizerClass type = class_of(files);
  if (const JsonValue split = files.config["split_special_tokens"]; split.flag_or(false)) split.unsupported();

  TokenizerSpec spec = read_vocabulary(files, type);
  const SpecialTokens special = read_special_tokens(files, type);
  const StringMap<TokenId> added_ids = add_tokens(files, type, special, spec);
  if (type == TokenizerClass::generic) {
    read_pair_layout(files.tokenizer, spec);
  } else {
    apply_class(files, type, special, added_ids, spec);
  }
  spec.cut_start = cuts_start(files);
  spec.gives_token_types = gives_token_types(files, type);
  if (spec.algorithm == Algorithm::word_pieces && !spec.unknown) {
    throw InputError("{}: the vocabulary lacks the token for unknown words, usually [UNK]. {}", folder.string(),
                     damage_advice);
  }
  return spec;
}

std::optional<std::string> explicit_tokenizer_config(const fs::path& folder) {
  const Files files{folder};
  nlohmann::json config;
  const JsonValue name = files.model_config["tokenizer_class"];
  if (files.config["tokenizer_class"].is_null() && !name.is_null()) config["tokenizer_class"] = name.text();
  const bool says_nothing = has_word_pieces(class_of(files)) && files.config["do_lower_case"].is_null();
  if (says_nothing && !read_tokenizer_spec(folder).normalizer.lower_case) config["do_lower_case"] = false;
  if (config.is_null()) return std::nullopt;
  const fs::path path = folder / "tokenizer_config.json";
  auto whole = files.config.exists() ? parse_json_object(read_file(path), path) : nlohmann::json::object();
  whole.update(config);
  return whole.dump(2) + "\n";
}

}  // namespace sweepmap
