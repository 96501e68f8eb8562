#include "trainer/kept_weights.hpp"

#include "model/save_weights.hpp"

namespace sweepmap {

void keep_weights(const fs::path& folder, const Engine& engine, const Order& order) {
  const RunSpec& spec = order.spec;
  remove_pending_files(folder);
  for (const char* name : {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
                           "vocab.txt", "vocab.json", "merges.txt"}) {
    if (fs::exists(order.model / name)) write_file(folder / name, read_file(order.model / name));
  }
  Json heads;
  for (std::size_t head = 1; head < spec.heads.size(); ++head) {
    heads.push_back({{"head", head},
                     {"classes", spec.heads[head]},
                     {"weight", engine.read(std::format("heads.{}.weight", head))},
                     {"bias", engine.read(std::format("heads.{}.bias", head))}});
  }
  if (!heads.empty()) write_file(folder / "aux_heads.json", json_text(heads) + "\n");
  // Last, so that its model.safetensors vouches for the rest.
  save_weights(folder, {spec.model.architecture, spec.heads.front()}, 0,
               [&](const std::string& name) { return engine.read(name); });
}

}  // namespace sweepmap
