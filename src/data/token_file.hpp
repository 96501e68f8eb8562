// A dataset tokenised once, for every trainer to map into memory. A cache: it can be deleted between sweeps.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/files.hpp"
#include "data/dataset.hpp"

namespace sweepmap {

class Tokenizer;
struct Encoding;

// Which texts of a row the model reads. One of a pair is read as a single sentence.
enum class Input { both, text_a, text_b };

Encoding encode_row(const Dataset& dataset, std::size_t row, const Tokenizer& tokenizer, int max_length, Input input);

// What a reader of the results must know of a set's tokens.
struct TokenCounts {
  std::size_t cut_rows = 0;
  std::size_t text_tokens = 0, unknown_tokens = 0;
  std::int32_t highest_id = 0, highest_type = 0;
  std::size_t row_of_highest_id = 0;
};

struct TokenisedDataset {
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int32_t> input_ids;
  std::vector<std::uint8_t> token_type_ids;
  TokenCounts counts;
};

TokenisedDataset tokenise(const Dataset& dataset, const Tokenizer& tokenizer, int max_length,
                          Input input = Input::both);
void write_token_file(const fs::path& path, const TokenisedDataset& tokens);

class TokenFile {
 public:
  // Throws InputError if the file is damaged.
  explicit TokenFile(const fs::path& path);

  [[nodiscard]] std::size_t rows() const { return offsets_.size() - 1; }
  [[nodiscard]] std::size_t tokens() const { return input_ids_.size(); }
  [[nodiscard]] std::size_t length(std::size_t row) const { return offsets_[row + 1] - offsets_[row]; }
  [[nodiscard]] auto input_ids(std::size_t row) const { return input_ids_.subspan(offsets_[row], length(row)); }
  [[nodiscard]] auto token_type_ids(std::size_t row) const { return types_.subspan(offsets_[row], length(row)); }

 private:
  MappedFile file_;
  std::span<const std::int64_t> offsets_;
  std::span<const std::int32_t> input_ids_;
  std::span<const std::uint8_t> types_;
};

}  // namespace sweepmap
