// Low-rank adapters (Hu et al. 2022), with peft's names and defaults. A linear layer that has one gives
// x Wᵀ + alpha / rank · dropout(x) Aᵀ Bᵀ. Only the adapters and the head train.
#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace sweepmap {

struct Lora {
  static constexpr std::string_view every_target = "all-linear";
  // What follows the layer's name in the names of A and B.
  static constexpr const char* down_suffix = ".lora_A.weight";
  static constexpr const char* up_suffix = ".lora_B.weight";

  int rank = 0;  // 0 for no adapters.
  double alpha = 8;
  double dropout = 0;
  // The ends of the names of linear layers, such as "q_proj" or "output.dense". If empty, the family's own.
  std::vector<std::string> targets;

  [[nodiscard]] double scale() const { return alpha / rank; }
  auto operator<=>(const Lora&) const = default;
};

}  // namespace sweepmap
