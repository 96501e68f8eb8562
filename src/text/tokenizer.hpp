// Token ids equal those of Hugging Face's `tokenizers` library.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sweepmap {

struct Encoding {
  std::vector<std::int32_t> input_ids;
  std::vector<std::int32_t> token_type_ids;
  bool truncated = false;
};

class Tokenizer {
 public:
  // Reads a model's folder: tokenizer.json, else vocab.txt, else vocab.json with merges.txt.
  // Throws InputError for anything that it would not reproduce exactly.
  explicit Tokenizer(const std::filesystem::path& folder);
  Tokenizer(Tokenizer&&) noexcept;
  Tokenizer& operator=(Tokenizer&&) noexcept;
  ~Tokenizer();

  // The texts are valid UTF-8. `max_length` counts special tokens, and the longer text is cut first.
  // An empty `text_b` is still a pair. One thread at a time.
  [[nodiscard]] Encoding encode(std::string_view text_a, std::optional<std::string_view> text_b, int max_length) const;

  // One more than the highest id, and than the highest token type of a pair.
  [[nodiscard]] int vocabulary_size() const;
  [[nodiscard]] int token_types() const;
  // SHA-256 of all that decides the ids, whichever files it came from. Part of a run's id, so it must never change.
  [[nodiscard]] std::string fingerprint() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// The folder's tokenizer_config.json, with what other files decide written into it, so that transformers reads a copy
// of the tokenizer as we read this one. Nothing if it needs no change.
std::optional<std::string> explicit_tokenizer_config(const std::filesystem::path& folder);

}  // namespace sweepmap
