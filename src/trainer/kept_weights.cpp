#include "trainer/kept_weights.hpp"

#include <algorithm>
#include <set>

#include "common/ownership.hpp"
#include "model/adapter.hpp"
#include "model/save_weights.hpp"
#include "text/tokenizer.hpp"
#include "trainer/checkpoint.hpp"
#include "trainer/dev_rows.hpp"

namespace sweepmap {
namespace {

fs::path candidate_in(const RunFolder& folder, int epoch) {
  return folder.checkpoints() / std::format("best-{}", epoch);
}

// The weights come last, so that a list cut short shows.
void write_checksums(const fs::path& folder) {
  Manifest list(folder / weights_name::checksums);
  for (const auto& file : fs::directory_iterator(folder)) {
    list.entries.push_back({sha256_of_file(file.path()), file.path().filename()});
  }
  std::ranges::sort(list.entries, {},
                    [](const auto& entry) { return std::pair(weights_name::holds_tensors(entry.name), entry.name); });
  list.save();
}

void write_aux_heads(const fs::path& folder, const Engine& engine, const RunSpec& spec) {
  Json heads;
  for (int head = 1; head < std::ssize(spec.heads); ++head) {
    Json entry{{"head", head}, {"classes", spec.heads[head]}};
    // "weight", and "bias" if the family's classifier has one.
    for (const ParameterSpec& parameter : engine.parameters()) {
      const std::string& name = parameter.name;
      if (parameter.group == 1 + head) entry[name.substr(name.rfind('.') + 1)] = engine.read(name);
    }
    heads.push_back(std::move(entry));
  }
  if (!heads.empty()) write_file(folder / "aux_heads.json", json_text(heads) + "\n");
}

AdapterBase base_of(const Order& order) {
  if (order.hub_id.empty()) return {.folder = order.model.lexically_normal(), .weights = order.spec.model.weights};
  return {.hub_id = order.hub_id, .commit = order.model.filename(), .weights = order.spec.model.weights};
}

void write_model(const fs::path& folder, const Engine& engine, const Order& order) {
  const RunSpec& spec = order.spec;
  Tokenizer tokenizer(order.model);
  if (!order.text_template.empty()) tokenizer = tokenizer.with_template(order.text_template);
  tokenizer.save(folder);
  write_aux_heads(folder, engine, spec);
  const ModelConfig config{spec.model.architecture, spec.heads.front()};
  const auto read = [&](const std::string& name) { return engine.read(name); };
  if (spec.lora.rank > 0) {
    save_adapter(folder, config, spec.lora, base_of(order), engine.parameters(), read);
  } else {
    save_weights(folder, config, 0, read);
  }
  write_checksums(folder);
}

}  // namespace

std::set<int> WeightKeeper::wanted_before(int end, const std::vector<EpochRecord>& epochs) const {
  std::set<int> wanted;
  for (const std::string& dev : keep_.best_on) {
    if (!dev.empty()) wanted.insert(best_epoch(epochs, dev, end));
  }
  for (const auto& [name, epoch] : held_) {
    if (epoch < end) wanted.insert(epoch);
  }
  wanted.erase(0);
  return wanted;
}

bool WeightKeeper::has_weights_before(int epoch, const std::vector<EpochRecord>& epochs) const {
  return std::ranges::all_of(wanted_before(epoch, epochs), [&](int wanted) {
    return fs::exists(candidate_in(folder_, wanted) / weights_name::checksums);
  });
}

WeightFolders WeightKeeper::final_folders(const std::vector<EpochRecord>& epochs) const {
  const int last = order_.spec.epochs;
  WeightFolders folders;
  const auto add = [&](const std::string& name, int epoch) {
    folders.emplace(name, epoch);
    if (std::ranges::count(folders, epoch, &WeightFolders::value_type::second) == 0)
      folders[weights_name::of_epoch(epoch)] = epoch;
  };
  if (keep_.last) add(weights_name::last, last);
  for (const std::string& dev : keep_.best_on) add(weights_name::best, best_epoch(epochs, dev, last + 1));
  for (const auto& [name, epoch] : held_) add(name, epoch);
  return folders;
}

void WeightKeeper::keep(const Engine& engine, const std::vector<EpochRecord>& epochs,
                        const MessageCallback& send) const {
  const int epoch = epochs.back().epoch;
  if (epoch < order_.spec.epochs) {
    std::set<int> wanted = wanted_before(epoch + 1, epochs);
    fs::remove_all(
        candidate_in(folder_, epoch));  // An earlier start may have left one, whose epoch of this number was another.
    if (wanted.contains(epoch)) write_model(candidate_in(folder_, epoch), engine, order_);
    // Going back to a checkpoint undoes the epochs after it, and the best before it may then be the best again.
    for (const fs::path& file : list_checkpoints(folder_.checkpoints()))
      wanted.merge(wanted_before(epoch_of(file), epochs));
    for (const EpochRecord& record : epochs) {
      if (!wanted.contains(record.epoch)) fs::remove_all(candidate_in(folder_, record.epoch));
    }
    return;
  }
  for (const auto& [name, wanted] : final_folders(epochs)) {
    const PendingFolder fresh(folder_.path / name);
    if (wanted == epoch) {
      write_model(fresh.path(), engine, order_);
    } else {
      // Copied, so that the candidate is still there should the run die before it is done.
      for (const auto& file : fs::directory_iterator(candidate_in(folder_, wanted))) {
        write_file(fresh.path() / file.path().filename(), MappedFile(file.path()).bytes());
      }
    }
    if (name != weights_name::last) write_file(fresh.path() / weights_name::epoch, std::format("{}\n", wanted));
    undo_half_replacement(folder_.path / name, order_.spec.lora.rank > 0 ? weights_name::adapter : weights_name::model);
    report_renamed(replace_folder(fresh.path(), folder_.path / name, is_unchanged_weights_file), send);
  }
}

void remove_checkpoints(const RunFolder& folder, int last_epoch) {
  for (const fs::path& file : list_checkpoints(folder.checkpoints())) fs::remove(file);
  for (int epoch = 1; epoch <= last_epoch; ++epoch) fs::remove_all(candidate_in(folder, epoch));
  std::error_code holds_more;
  fs::remove(folder.checkpoints(), holds_more);
}

void report_renamed(const std::vector<fs::path>& files, const MessageCallback& send) {
  for (const fs::path& file : files)
    send(Note{"a file was not as sweepmap had written it, and is kept as " + file.string()});
}

}  // namespace sweepmap
