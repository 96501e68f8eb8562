#include "trainer/kept_weights.hpp"

#include <set>

#include "common/hash.hpp"
#include "model/save_weights.hpp"
#include "trainer/checkpoint.hpp"

namespace sweepmap {
namespace {

constexpr const char* weights_file = "model.safetensors";

// As sha256sum writes them. The weights come last, so that a list cut short shows.
void write_checksums(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& file : fs::directory_iterator(folder)) names.insert(file.path().filename());
  const auto line = [&](const std::string& name) {
    return std::format("{}  {}\n", sha256(MappedFile(folder / name).bytes()), name);
  };
  std::string text;
  for (const std::string& name : names) {
    if (name != weights_file && !name.starts_with('.')) text += line(name);
  }
  write_file(folder / "checksums", text + line(weights_file));
}

void write_model(const fs::path& folder, const Engine& engine, const Order& order) {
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
  // After them, so that its model.safetensors vouches for the rest.
  save_weights(folder, {spec.model.architecture, spec.heads.front()}, 0,
               [&](const std::string& name) { return engine.read(name); });
  write_checksums(folder);
}

// Of the epochs before `end`, as the report selects: the earliest with the best dev accuracy, or with no dev set the
// last.
int best_epoch(const std::vector<EpochRecord>& epochs, int end) {
  const EpochRecord* best = nullptr;
  for (const EpochRecord& record : epochs) {
    if (record.epoch >= end) break;
    if (best == nullptr || !record.dev_accuracy || record.dev_accuracy > best->dev_accuracy) best = &record;
  }
  return best == nullptr ? 0 : best->epoch;
}

fs::path candidate(const RunFolder& folder, int epoch) { return folder.checkpoints() / std::format("best-{}", epoch); }

// Going back to a checkpoint undoes the epochs after it, and the best before it may then be the best again.
void drop_beaten_candidates(const RunFolder& folder, const std::vector<EpochRecord>& epochs) {
  std::set<int> needed{best_epoch(epochs, epochs.back().epoch + 1)};
  for (const fs::path& file : list_checkpoints(folder.checkpoints())) needed.insert(best_epoch(epochs, epoch_of(file)));
  for (const EpochRecord& record : epochs) {
    if (!needed.contains(record.epoch)) fs::remove_all(candidate(folder, record.epoch));
  }
}

// Copied, so that the candidate is still there should the run die before it is done.
void publish_best(const RunFolder& folder, int epoch) {
  const fs::path source = candidate(folder, epoch);
  if (!fs::exists(source / weights_file)) return;  // The job did not ask for it at that time.
  write_file(folder.best_weights() / "epoch", std::format("{}\n", epoch));
  const auto copy = [&](const fs::path& name) {
    write_file(folder.best_weights() / name, MappedFile(source / name).bytes());
  };
  for (const auto& file : fs::directory_iterator(source)) {
    if (file.path().filename() != weights_file) copy(file.path().filename());
  }
  copy(weights_file);
}

}  // namespace

void keep_weights(const Order& order, const Engine& engine, const std::vector<EpochRecord>& epochs) {
  const RunFolder folder = order.folder();
  const int epoch = epochs.back().epoch;
  const bool is_last = epoch == order.spec.epochs;
  // Either may be left by an earlier start, whose epoch of this number was another.
  fs::remove_all(candidate(folder, epoch));
  if (is_last) {
    for (const fs::path& kept : {folder.best_weights(), folder.last_weights()}) fs::remove_all(kept);
  }
  if (order.options.keep_last && is_last) write_model(folder.last_weights(), engine, order);
  if (!order.options.keep_best || (order.dev.empty() && !is_last)) return;
  const int best = best_epoch(epochs, epoch + 1);
  if (best == epoch) write_model(candidate(folder, epoch), engine, order);
  drop_beaten_candidates(folder, epochs);
  if (is_last) publish_best(folder, best);
}

}  // namespace sweepmap
