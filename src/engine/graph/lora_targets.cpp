#include "engine/graph/lora_targets.hpp"

#include <stdexcept>

namespace sweepmap {

LoraTargets::LoraTargets(const Lora& lora, const Family& family) {
  if (lora.rank > 0) targets_ = lora.targets.empty() ? family.lora_targets : lora.targets;
}

bool LoraTargets::wants(const std::string& layer) {
  last_words_.insert(layer.substr(layer.rfind('.') + 1));
  bool is_wanted = false;
  for (const std::string& target : targets_) {
    if (target != Lora::every_target && !("." + layer).ends_with("." + target)) continue;
    found_.insert(target);
    is_wanted = true;
  }
  return is_wanted;
}

void LoraTargets::check_all_found() const {
  for (const std::string& target : targets_) {
    if (found_.contains(target)) continue;
    if (last_words_.empty()) throw std::invalid_argument("every layer is frozen, so none is left for an adapter");
    std::string message = "no linear layer is called '" + target + "'; choose from ";
    for (const std::string& word : last_words_) message += word + ", ";
    throw std::invalid_argument(message + "or " + std::string(Lora::every_target));
  }
}

}  // namespace sweepmap
