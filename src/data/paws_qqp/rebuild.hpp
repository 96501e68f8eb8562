// PAWS-QQP is published as an index: each word is a position among the tokens of one of Quora's questions.
#pragma once

#include <string>
#include <vector>

#include "common/files.hpp"

namespace sweepmap {

struct PawsQqpFiles {
  fs::path index;
  fs::path questions;  // Quora's release.
  fs::path punkt;      // A folder with a Punkt model.
};

struct RebuiltRow {
  std::string id, sentence1, sentence2, label;
  // One of its questions has a mark that NLTK 3.4 treats otherwise than 3.2.5, whose tokens the index counts.
  bool depends_on_nltk_version = false;
};

// Throws InputError if a file is damaged, or the index names a question or token that is not there.
std::vector<RebuiltRow> rebuild_paws_qqp(const PawsQqpFiles& files);

// As the authors' script writes it, but with line feeds.
std::string rebuilt_file_text(const std::vector<RebuiltRow>& rows);

}  // namespace sweepmap
