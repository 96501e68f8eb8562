// What transformers calls the parts of each family of encoders.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "engine/graph/architecture.hpp"

namespace sweepmap {

struct FamilyNames {
  Family family;
  std::string model_type;
  std::string sequence_classifier;  // The class.
  std::string prefix;               // Of the encoder's tensors.
  std::string dense;                // The layer under the classifier.
  std::string classifier;
};

inline const std::array<FamilyNames, 2> families{{
    {Family::bert, "bert", "BertForSequenceClassification", "bert.", "bert.pooler.dense", "classifier"},
    // Its classifier has a dense layer of its own, and never uses the "pooler" that its base checkpoints carry.
    {Family::roberta, "roberta", "RobertaForSequenceClassification", "roberta.", "classifier.dense",
     "classifier.out_proj"},
}};

inline const FamilyNames& names_of(Family family) { return *std::ranges::find(families, family, &FamilyNames::family); }

}  // namespace sweepmap
