#include "text/tokenizer.hpp"

#include <algorithm>
#include <span>

#include "common/error.hpp"
#include "text/decoder_tokens.hpp"
#include "text/save_tokenizer.hpp"
#include "text/text_encoder.hpp"
#include "text/text_template.hpp"

namespace sweepmap {
namespace {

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

Tokenizer::Tokenizer(std::filesystem::path folder)
    : folder_(std::move(folder)),
      encoder_(std::make_shared<TextEncoder>(read_tokenizer_spec(folder_))),
      layout_(encoder_->spec().layout) {
  if (const auto& decoder = encoder_->spec().decoder; decoder && !decoder->keeps_layout) {
    layout_ = layout_of(parse_template(default_template), decoder->start,
                        [&](std::string_view part) { return encoder_->encode(part); });
  }
}

bool Tokenizer::takes_template() const { return encoder_->spec().decoder.has_value(); }

Tokenizer Tokenizer::with_template(std::string_view text) const {
  const DecoderTokens decoder = encoder_->spec().decoder.value_or(DecoderTokens{});
  Tokenizer changed = *this;
  changed.layout_ = layout_of(parse_template(text), decoder.start, [&](std::string_view part) {
    std::vector<TokenId> ids = encoder_->encode(part);
    if (ids.empty() && !part.empty())
      throw InputError("template has a part that the tokenizer makes no token of. Write a word or a sign there.");
    return ids;
  });
  if (!decoder.padding.empty() && !changed.padding_id()) {
    throw InputError(
        "template ends in {}, the only token that can pad a batch, and transformers never classifies padding. End it "
        "in another.",
        decoder.padding.front().content);
  }
  return changed;
}

Encoding Tokenizer::encode(std::string_view text_a, std::optional<std::string_view> text_b, int max_length) const {
  const TokenizerSpec& spec = encoder_->spec();
  const std::vector<LayoutItem>& items = text_b ? layout_.pair : layout_.single;
  const auto special_tokens = std::ssize(items) - (text_b ? 2 : 1);
  if (max_length < special_tokens) {
    throw InputError("max_length is {}, but the special tokens alone take {}; raise it", max_length, special_tokens);
  }
  const std::vector<TokenId> a = encoder_->encode(text_a);
  const std::vector<TokenId> b = text_b ? encoder_->encode(*text_b) : std::vector<TokenId>{};
  const Lengths kept = longest_first({a.size(), b.size()}, max_length - special_tokens);

  Encoding encoding{.truncated = kept.a < a.size() || kept.b < b.size()};
  std::vector<TokenId>& ids = encoding.input_ids;
  ids.reserve(kept.a + kept.b + special_tokens);
  encoding.token_type_ids.reserve(ids.capacity());
  const auto add_text = [&](std::span<const TokenId> text, std::size_t count) {
    text = spec.cut_start ? text.last(count) : text.first(count);
    ids.insert(ids.end(), text.begin(), text.end());
  };
  for (const LayoutItem& item : items) {
    if (item.kind == LayoutItem::Kind::token) ids.push_back(item.id);
    if (item.kind == LayoutItem::Kind::text_a) add_text(a, kept.a);
    if (item.kind == LayoutItem::Kind::text_b) add_text(b, kept.b);
    encoding.token_type_ids.resize(ids.size(), spec.gives_token_types ? item.type : 0);
  }
  return encoding;
}

int Tokenizer::vocabulary_size() const {
  const auto highest = [](const auto& items) { return std::ranges::max(items, {}, &LayoutItem::id).id; };
  return std::max({encoder_->highest_id(), highest(layout_.single), highest(layout_.pair)}) + 1;
}

int Tokenizer::token_types() const {
  const auto highest = [](const auto& items) { return std::ranges::max(items, {}, &LayoutItem::type).type; };
  return encoder_->spec().gives_token_types ? std::max(highest(layout_.single), highest(layout_.pair)) + 1 : 1;
}

std::string Tokenizer::fingerprint() const { return fingerprint_of(encoder_->spec(), layout_); }

void Tokenizer::save(const std::filesystem::path& folder) const {
  save_tokenizer(folder_, encoder_->spec(), layout_, folder);
}

std::optional<int> Tokenizer::padding_id() const {
  const AddedToken* token = padding_token(encoder_->spec(), layout_);
  return token == nullptr ? std::nullopt : std::optional(token->id);
}

}  // namespace sweepmap
