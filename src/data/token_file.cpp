// The contents are the number of offsets; the offsets; the ids; the types.
#include "data/token_file.hpp"

#include <algorithm>
#include <tuple>

#include "common/error.hpp"
#include "data/cache_file.hpp"
#include "text/tokenizer.hpp"

namespace sweepmap {
namespace {

template <typename T>
std::span<const T> take(std::string_view& bytes, std::size_t count) {
  const std::span values(reinterpret_cast<const T*>(bytes.data()), count);
  bytes.remove_prefix(values.size_bytes());
  return values;
}

}  // namespace

Encoding encode_row(const Dataset& dataset, std::size_t row, const Tokenizer& tokenizer, int max_length, Input input) {
  return tokenizer.encode((input == Input::text_b ? dataset.text_b : dataset.text_a)[row],
                          input == Input::both ? dataset.second_text(row) : std::nullopt, max_length);
}

TokenisedDataset tokenise(const Dataset& dataset, const Tokenizer& tokenizer, int max_length, Input input) {
  TokenisedDataset tokens;
  for (std::size_t row = 0; row < dataset.size(); ++row) {
    const Encoding encoding = encode_row(dataset, row, tokenizer, max_length, input);
    if (encoding.input_ids.empty()) {
      throw InputError(
          "the row with id '{}' has no text, and the model's tokenizer adds no token of its own. Remove the row.",
          dataset.id[row]);
    }
    tokens.input_ids.insert(tokens.input_ids.end(), encoding.input_ids.begin(), encoding.input_ids.end());
    tokens.token_type_ids.insert(tokens.token_type_ids.end(), encoding.token_type_ids.begin(),
                                 encoding.token_type_ids.end());
    tokens.offsets.push_back(std::ssize(tokens.input_ids));
    TokenCounts& counts = tokens.counts;
    counts.cut_rows += encoding.truncated ? 1 : 0;
    counts.text_tokens += encoding.text_tokens;
    counts.unknown_tokens += std::ranges::count(encoding.input_ids, tokenizer.spec().unknown.value_or(-1));
    counts.highest_type = std::max(counts.highest_type, std::ranges::max(encoding.token_type_ids));
    if (const std::int32_t id = std::ranges::max(encoding.input_ids); id > counts.highest_id)
      std::tie(counts.highest_id, counts.row_of_highest_id) = std::pair(id, row);
  }
  return tokens;
}

void write_token_file(const fs::path& path, const TokenisedDataset& tokens) {
  const std::vector<std::uint64_t> count{tokens.offsets.size()};
  write_cache_file(
      path, {bytes_of(count), bytes_of(tokens.offsets), bytes_of(tokens.input_ids), bytes_of(tokens.token_type_ids)});
}

TokenFile::TokenFile(const fs::path& path) : file_(path) {
  std::string_view bytes = checked_contents(file_, path);
  const std::uint64_t offsets = take<std::uint64_t>(bytes, 1).front();
  offsets_ = take<std::int64_t>(bytes, offsets);
  input_ids_ = take<std::int32_t>(bytes, offsets_.back());
  types_ = take<std::uint8_t>(bytes, offsets_.back());
}

}  // namespace sweepmap
