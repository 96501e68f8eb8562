// The `freeze` setting: how much of a model, from the bottom, does not train.
#pragma once

#include <compare>
#include <set>
#include <string>

#include "engine/graph/architecture.hpp"

namespace sweepmap {

struct Freeze {
  // The head always trains, and BERT's pooler with it: a checkpoint may lack that, and then it is random.
  enum class Extent { none, embeddings, layers, encoder };

  Extent extent = Extent::none;
  int layers = 0;  // For Extent::layers: so many, and the embeddings under them.

  auto operator<=>(const Freeze&) const = default;
};

std::set<std::string> frozen_parameters(const Architecture& architecture, const Freeze& freeze);

}  // namespace sweepmap
