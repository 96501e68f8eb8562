// Which linear layers get an adapter, by peft's rule: those whose name ends in a target.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/graph/family.hpp"
#include "engine/graph/lora.hpp"

namespace sweepmap {

class LoraTargets {
 public:
  LoraTargets(const Lora& lora, const Family& family);

  // To be asked of each linear layer that could have one.
  bool wants(const std::string& layer);
  // Throws std::invalid_argument, with the names to choose from, if a target was no layer's.
  void check_all_found() const;

 private:
  std::vector<std::string> targets_;
  std::set<std::string> found_;
  std::set<std::string> last_words_;
};

}  // namespace sweepmap
