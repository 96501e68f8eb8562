// The JSON files in a model's folder that bear on its tokenizer.
#pragma once

#include <string>

#include "text/json_file.hpp"

namespace sweepmap {

struct TokenizerFiles {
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

  [[nodiscard]] std::string model_type() const { return model_config["model_type"].text_or(""); }
};

}  // namespace sweepmap
