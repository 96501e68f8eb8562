// vocab.txt and merges.txt.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "text/spec.hpp"

namespace sweepmap {

// A token a line, numbered from 0.
Vocabulary read_vocabulary_lines(const std::filesystem::path& path);
std::vector<Merge> read_merge_lines(const std::filesystem::path& path, const Vocabulary& vocabulary);

// Nothing unless both tokens, and the two joined, are in the vocabulary. The second form takes "left right".
std::optional<Merge> find_merge(std::string_view left, std::string_view right, const Vocabulary& vocabulary);
std::optional<Merge> find_merge(std::string_view line, const Vocabulary& vocabulary);

}  // namespace sweepmap
