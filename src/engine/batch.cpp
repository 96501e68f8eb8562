#include "engine/batch.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

namespace sweepmap::engine {
namespace {

void check_ids(std::span<const std::int32_t> ids, int limit, const std::string& kind) {
  for (const std::int32_t id : ids) {
    if (id >= 0 && id < limit) continue;
    throw std::invalid_argument(kind + " " + std::to_string(id) + ", but the model has only " + std::to_string(limit) +
                                "; is the tokenizer the model's own?");
  }
}

}  // namespace

PackedBatch::PackedBatch(const Architecture& architecture, const PackedTokens& packed, std::size_t first,
                         std::size_t last) {
  const std::int32_t start = packed.offsets[first];
  input_ids = std::span(packed.input_ids).subspan(start, packed.offsets[last] - start);
  token_type_ids = std::span(packed.token_type_ids).subspan(start, input_ids.size());
  position_ids.reserve(input_ids.size());
  tokens.places.reserve(input_ids.size());
  for (std::int32_t sequence = 0; std::cmp_less(sequence, last - first); ++sequence) {
    const std::int32_t begin = tokens.offsets.back();
    const std::int32_t end = packed.offsets[first + sequence + 1] - start;
    std::int32_t next_position = architecture.first_position();
    for (std::int32_t token = begin; token < end; ++token) {
      // Such a family counts no padding token, even one that is written out in the text.
      const bool skipped =
          architecture.family->positions_follow_padding && input_ids[token] == architecture.pad_token_id;
      position_ids.push_back(skipped ? architecture.pad_token_id : next_position++);
      tokens.places.push_back({sequence, token - begin});
    }
    tokens.offsets.push_back(end);
    std::int32_t pick = architecture.family->is_decoder ? end - 1 : begin;
    while (pick > begin && input_ids[pick] == architecture.pad_token_id) --pick;
    picked_rows.push_back(pick);
    picked.places.push_back({sequence, pick - begin});
    picked.offsets.push_back(sequence + 1);
  }
}

PackedBatch::PackedBatch(const Architecture& architecture, const TrainingBatch& batch, std::uint64_t seed)
    : PackedBatch(architecture, batch.tokens, 0, batch.tokens.sequences()) {
  training_ = true;
  key_ = RandomKey(seed, "dropout").with(batch.step);
  first_row_ = batch.first_row;
}

Dropout PackedBatch::dropout(const op::Dropout& op) const {
  return {key_.with(static_cast<std::uint64_t>(op.site)).with(op.layer), training_ ? op.rate : 0, first_row_};
}

std::span<const std::int32_t> PackedBatch::ids(Ids kind) const {
  if (kind == Ids::position) return position_ids;
  return kind == Ids::word ? input_ids : token_type_ids;
}

RowDropout PackedBatch::row_dropout(const op::Dropout& op, RowsOf rows) const {
  if (rows == RowsOf::tokens || rows == RowsOf::sequences) return {dropout(op), layout(rows).places};
  return {dropout(op), {}, rows == RowsOf::distances ? 1 - longest() : 0};
}

std::int64_t PackedBatch::longest() const {
  std::int64_t length = 0;
  for (std::int64_t sequence = 0; sequence < tokens.sequences(); ++sequence) {
    length = std::max(length, tokens.length(sequence));
  }
  return length;
}

void check_tokens(const Architecture& architecture, const PackedTokens& tokens) {
  if (tokens.offsets.empty() || tokens.offsets.front() != 0 ||
      std::cmp_not_equal(tokens.offsets.back(), tokens.input_ids.size()) ||
      tokens.token_type_ids.size() != tokens.input_ids.size()) {
    throw std::invalid_argument("a batch's offsets, token ids and token types disagree in length");
  }
  for (std::size_t sequence = 0; sequence < tokens.sequences(); ++sequence) {
    const std::int64_t length = std::int64_t{tokens.offsets[sequence + 1]} - tokens.offsets[sequence];
    if (length >= 1 && length <= architecture.longest_input()) continue;
    throw std::invalid_argument("a sequence of " + std::to_string(length) + " tokens, but the model takes 1 to " +
                                std::to_string(architecture.longest_input()));
  }
  check_ids(tokens.input_ids, architecture.vocabulary_size, "token id");
  if (architecture.token_types > 0) check_ids(tokens.token_type_ids, architecture.token_types, "token type");
}

}  // namespace sweepmap::engine
