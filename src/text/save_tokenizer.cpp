#include "text/save_tokenizer.hpp"

#include <map>

#include "text/decoder_tokens.hpp"
#include "text/layout_json.hpp"

namespace sweepmap {
namespace {

// For each file, the keys that get other values.
using FileChanges = std::map<std::string, nlohmann::json>;

constexpr const char* config_name = "tokenizer_config.json";

FileChanges explicit_settings(const TokenizerFiles& files, const TokenizerSpec& spec) {
  FileChanges changes;
  const TokenizerClass& type = tokenizer_class_of(files);
  // An adapter has no config.json to say which class a decoder gets.
  if (spec.decoder || (files.config["tokenizer_class"].is_null() && !files.model_config["tokenizer_class"].is_null()))
    changes[config_name]["tokenizer_class"] = type.name;
  if (type.algorithm == Algorithm::word_pieces && files.config["do_lower_case"].is_null() &&
      !spec.normalizer.lower_case) {
    changes[config_name]["do_lower_case"] = false;
  }
  // An encoder would find padding where it reads its first token.
  const auto is_left = [](const JsonValue& side) {
    return side.is_text() && (side.text() == "left" || side.text() == "Left");
  };
  if (!spec.decoder && (is_left(files.config["padding_side"]) || is_left(files.tokenizer["padding"]["direction"])))
    changes[config_name]["padding_side"] = "right";
  return changes;
}

void write_changed(const fs::path& source, const nlohmann::json& changes, const fs::path& path) {
  auto whole = is_taken(source) ? parse_json_object(read_file(source), source) : nlohmann::json::object();
  whole.update(changes);
  write_file(path, whole.dump(path.filename() == "tokenizer.json" ? -1 : 2) + "\n");
}

}  // namespace

void save_tokenizer(const fs::path& source, const TokenizerSpec& spec, const Layout& layout, const fs::path& folder) {
  const TokenizerFiles files{source};
  FileChanges changes = explicit_settings(files, spec);
  if (const AddedToken* padding = padding_token(spec, layout)) {
    changes[config_name]["pad_token"] = padding->content;
    if (files.special_tokens.root().has("pad_token"))
      changes["special_tokens_map.json"]["pad_token"] = padding->content;
  }
  if (spec.decoder && (layout != spec.layout || !spec.decoder->keeps_layout))
    changes["tokenizer.json"]["post_processor"] = layout_to_json(layout, spec.decoder->start, spec);

  for (const char* name : {"tokenizer.json", config_name, "special_tokens_map.json", "added_tokens.json", "vocab.txt",
                           "vocab.json", "merges.txt", "spm.model", "sentencepiece.bpe.model"}) {
    if (changes.contains(name)) {
      write_changed(source / name, changes.at(name), folder / name);
    } else if (fs::exists(source / name)) {
      write_file(folder / name, read_file(source / name));
    }
  }
}

}  // namespace sweepmap
