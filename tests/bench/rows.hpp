// A file of rows has a line for each: its label, its length, its token ids and its token types.
#pragma once

#include <fstream>
#include <stdexcept>

#include "engine/engine.hpp"

namespace sweepmap {

inline std::vector<TrainingBatch> read_batches(const std::string& path, int batch_size) {
  std::ifstream file(path);
  std::vector<TrainingBatch> batches;
  for (int row = 0, label = 0, length = 0; file >> label >> length; ++row) {
    if (row % batch_size == 0)
      batches.push_back({.loss_scale = 1 / static_cast<float>(batch_size), .step = row / batch_size});
    PackedTokens& tokens = batches.back().tokens;
    for (auto* ids : {&tokens.input_ids, &tokens.token_type_ids}) {
      for (int i = 0; i < length; ++i) file >> ids->emplace_back();
    }
    tokens.offsets.push_back(tokens.offsets.back() + length);
    batches.back().labels.push_back(label);
  }
  if (!file.eof() || batches.size() < 2) throw std::invalid_argument(path + ": expected two or more batches of rows");
  return batches;
}

}  // namespace sweepmap
