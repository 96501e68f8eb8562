#include "text/sentencepiece_file.hpp"

#include <sentencepiece_model.pb.h>

#include <cmath>

#include "common/error.hpp"
#include "common/files.hpp"
#include "text/character_map.hpp"
#include "text/unicode.hpp"

namespace sweepmap {

SentencePieceFile read_sentencepiece_file(const fs::path& path) {
  const auto damaged = [&](std::string_view what) {
    return InputError("{}: {}. The file is damaged; download or save the tokenizer again", path.string(), what);
  };
  sentencepiece::ModelProto model;
  // The two specs follow the pieces, so a file that is cut short between two pieces lacks them.
  if (!model.ParseFromString(read_file(path)) || !model.has_trainer_spec() || !model.has_normalizer_spec() ||
      model.pieces_size() < 4) {
    throw damaged("not a whole SentencePiece model");
  }
  if (model.trainer_spec().model_type() != sentencepiece::TrainerSpec::UNIGRAM) {
    throw InputError(
        "{}: its model_type is not Unigram, the only one that sweepmap reads from such a file. Save a tokenizer.json "
        "beside it with tokenizer.save_pretrained()",
        path.string());
  }

  SentencePieceFile file{.character_map = model.normalizer_spec().precompiled_charsmap()};
  if (!file.character_map.empty() && !is_whole_character_map(file.character_map))
    throw damaged("its character map is not whole");
  for (const auto& piece : model.pieces()) {
    if (!unicode::is_valid(piece.piece()) || !std::isfinite(piece.score()))
      throw damaged(std::format("piece {} is not a text with a score", file.pieces.size()));
    file.pieces.push_back({piece.piece(), piece.score()});
    using Piece = sentencepiece::ModelProto::SentencePiece;
    if (piece.type() == Piece::CONTROL || piece.type() == Piece::USER_DEFINED) file.symbols.push_back(piece.piece());
  }
  return file;
}

}  // namespace sweepmap
