// A SentencePiece model, such as spm.model.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "text/spec.hpp"

namespace sweepmap {

struct SentencePieceFile {
  std::vector<ScoredPiece> pieces;
  std::vector<std::string> symbols;  // The pieces that are matched as written.
  std::string character_map;         // May be empty.
};

// Throws InputError unless the file is a whole Unigram model.
SentencePieceFile read_sentencepiece_file(const std::filesystem::path& path);

}  // namespace sweepmap
