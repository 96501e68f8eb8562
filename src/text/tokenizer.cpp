#include "text/tokenizer.hpp"

#include <algorithm>
#include <span>

#include "common/error.hpp"
#include "text/added_tokens.hpp"
#include "text/byte_pairs.hpp"
#include "text/byte_words.hpp"
#include "text/spec.hpp"
#include "text/word_pieces.hpp"

namespace sweepmap {
namespace {

// Together these bound the cache of words at about 50 MB.
constexpr std::size_t most_cached_words = 200'000;
constexpr std::size_t longest_cached_word = 32;

struct Lengths {
  std::size_t a;
  std::size_t b;
};

// The shorter text keeps up to half of the room and the longer takes the rest. Of equals, B counts as the longer.
Lengths longest_first(Lengths lengths, std::size_t room) {
  if (lengths.a + lengths.b <= room) return lengths;
  const std::size_t shorter = std::min({lengths.a, lengths.b, room / 2});
  return lengths.a > lengths.b ? Lengths{room - shorter, shorter} : Lengths{shorter, room - shorter};
}

}  // namespace

struct Tokenizer::Parts {
  explicit Parts(TokenizerSpec read) : spec(std::move(read)), byte_pairs(spec) {
    for (const auto& [token, id] : spec.vocabulary) highest_id = std::max(highest_id, id);
    for (AddedToken token : spec.added) {
      highest_id = std::max(highest_id, token.id);
      if (token.normalized) token.content = normalize(token.content);
      AddedTokenFinder& finder = token.normalized ? normalized_tokens : raw_tokens;
      finder.add(std::move(token));
    }
    highest_id = std::max({highest_id, spec.cls, spec.sep});
  }

  [[nodiscard]] bool uses_word_pieces() const { return spec.algorithm == Algorithm::word_pieces; }

  [[nodiscard]] std::string normalize(std::string_view text) const {
    return uses_word_pieces() ? spec.normalizer(text) : std::string(text);
  }

  void add_word(std::string_view word, std::vector<TokenId>& ids) {
    if (const auto known = cache.find(word); known != cache.end()) {
      ids.insert(ids.end(), known->second.begin(), known->second.end());
      return;
    }
    auto pieces = uses_word_pieces() ? word_pieces(word, spec.vocabulary, *spec.unknown) : byte_pairs.encode(word);
    ids.insert(ids.end(), pieces.begin(), pieces.end());
    if (word.size() > longest_cached_word) return;
    if (cache.size() == most_cached_words) cache.clear();
    cache.emplace(word, std::move(pieces));
  }

  void add_plain_text(std::string_view text, std::vector<TokenId>& ids) {
    if (text.empty()) return;
    std::string spaced;
    if (spec.prefix_space && text.front() != ' ') text = spaced.append(" ").append(text);
    for (const auto word : uses_word_pieces() ? bert_words(text) : byte_words.split(text)) add_word(word, ids);
  }

  std::vector<TokenId> ids_of(std::string_view text) {
    std::vector<TokenId> ids;
    ids.reserve(text.size() / 3 + 1);
    for (const Segment& raw : raw_tokens.split(text)) {
      const std::string normalized = normalize(raw.text);
      for (const Segment& segment : normalized_tokens.split(normalized)) {
        add_plain_text(segment.text, ids);
        if (segment.token) ids.push_back(*segment.token);
      }
      if (raw.token) ids.push_back(*raw.token);
    }
    return ids;
  }

  TokenizerSpec spec;
  BytePairs byte_pairs;
  ByteWordSplitter byte_words;
  AddedTokenFinder raw_tokens;
  AddedTokenFinder normalized_tokens;
  StringMap<std::vector<TokenId>> cache;
  TokenId highest_id = 0;
};

Tokenizer::Tokenizer(const std::filesystem::path& folder)
    : parts_(std::make_unique<Parts>(read_tokenizer_spec(folder))) {}
Tokenizer::Tokenizer(Tokenizer&&) noexcept = default;
Tokenizer& Tokenizer::operator=(Tokenizer&&) noexcept = default;
Tokenizer::~Tokenizer() = default;

Encoding Tokenizer::encode(std::string_view text_a, std::optional<std::string_view> text_b, int max_length) const {
  const TokenizerSpec& spec = parts_->spec;
  const bool two_separators = spec.layout == PairLayout::roberta;
  const int special_tokens = text_b ? 3 + int{two_separators} : 2;
  if (max_length < special_tokens) {
    throw InputError("max_length is {}, but the special tokens alone take {}; raise it", max_length, special_tokens);
  }
  const std::vector<TokenId> a = parts_->ids_of(text_a);
  const std::vector<TokenId> b = text_b ? parts_->ids_of(*text_b) : std::vector<TokenId>{};
  const Lengths kept = longest_first({a.size(), b.size()}, max_length - special_tokens);

  Encoding encoding{.truncated = kept.a < a.size() || kept.b < b.size()};
  std::vector<TokenId>& ids = encoding.input_ids;
  ids.reserve(kept.a + kept.b + special_tokens);
  encoding.token_type_ids.reserve(ids.capacity());
  const auto add_text = [&](std::span<const TokenId> text, std::size_t count, int type) {
    text = spec.cut_start ? text.last(count) : text.first(count);
    ids.insert(ids.end(), text.begin(), text.end());
    ids.push_back(spec.sep);
    encoding.token_type_ids.resize(ids.size(), type);
  };
  ids.push_back(spec.cls);
  add_text(a, kept.a, 0);
  if (text_b) {
    if (two_separators) ids.push_back(spec.sep);
    add_text(b, kept.b, token_types() - 1);
  }
  return encoding;
}

int Tokenizer::vocabulary_size() const { return parts_->highest_id + 1; }

int Tokenizer::token_types() const {
  return parts_->spec.layout == PairLayout::bert && parts_->spec.gives_token_types ? 2 : 1;
}

std::string Tokenizer::fingerprint() const { return fingerprint_of(parts_->spec); }

}  // namespace sweepmap
