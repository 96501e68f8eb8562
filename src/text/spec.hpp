// All that decides a tokenizer's ids, whichever files it came from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/bert_text.hpp"

namespace sweepmap {

using TokenId = std::int32_t;

// Lets a map of strings be searched with a string_view.
struct StringHash : std::hash<std::string_view> {
  using is_transparent = void;
};
template <typename Value>
using StringMap = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;
using Vocabulary = StringMap<TokenId>;

struct Merge {
  TokenId left;
  TokenId right;
  TokenId result;
};

// A token that is found in the text before that is split into words.
struct AddedToken {
  std::string content;
  TokenId id = 0;
  bool takes_space_before = false;
  bool takes_space_after = false;
  bool normalized = false;  // Sought in the normalised text, not in the raw one.
};

enum class Algorithm { word_pieces, byte_pairs };

enum class PairLayout {
  bert,     // cls A sep B sep, and B with its sep is of type 1
  roberta,  // cls A sep sep B sep, all of type 0
};

struct TokenizerSpec {
  Algorithm algorithm = Algorithm::word_pieces;
  Vocabulary vocabulary;
  std::optional<TokenId> unknown;  // Word pieces always have one. Without it, an unknown byte is dropped.
  BertNormalizer normalizer;       // Word pieces only.
  std::vector<Merge> merges;       // Byte pairs only, the first to apply first.
  bool prefix_space = false;       // Byte pairs only.
  std::vector<AddedToken> added;   // In order of id.
  PairLayout layout = PairLayout::bert;
  TokenId cls = 0;
  TokenId sep = 0;
  bool cut_start = false;         // A long text loses its start, not its end.
  bool gives_token_types = true;  // If not, the model takes every token for one of type 0.
};

// Throws InputError for a damaged file, and for any setting that a spec cannot express.
TokenizerSpec read_tokenizer_spec(const std::filesystem::path& folder);

std::string fingerprint_of(const TokenizerSpec& spec);

}  // namespace sweepmap
