#pragma once

#include <filesystem>

#include "text/spec.hpp"

namespace sweepmap {

// Copies the files that `spec` was read from, and writes into the copies what transformers would otherwise read
// differently: the class, the case, and a decoder's layout and padding token.
void save_tokenizer(const std::filesystem::path& source, const TokenizerSpec& spec, const Layout& layout,
                    const std::filesystem::path& folder);

}  // namespace sweepmap
