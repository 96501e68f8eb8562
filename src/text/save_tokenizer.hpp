#pragma once

#include <filesystem>

#include "text/spec.hpp"

namespace sweepmap {

// What a run puts around the texts.
struct SavedLayout {
  Layout layout;
  std::string text_template;            // Empty for none.
  const AddedToken* padding = nullptr;  // Of a decoder.
};

// Copies the files that `spec` was read from, and writes into the copies what transformers would otherwise read
// differently. Unless the class gives the same ids, that is a whole tokenizer.json and the class that obeys it.
void save_tokenizer(const std::filesystem::path& source, const TokenizerSpec& spec, const SavedLayout& saved,
                    const std::filesystem::path& folder);

// Into a saved tokenizer's config. transformers then cuts a text at the same length.
void save_reading(const std::filesystem::path& folder, const TrainedReading& reading);

}  // namespace sweepmap
