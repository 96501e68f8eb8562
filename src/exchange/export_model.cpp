#include "common/strings.hpp"
#include "exchange/destination.hpp"
#include "exchange/run_choice.hpp"
#include "job/catalog.hpp"
#include "store/layout.hpp"

namespace sweepmap::exchange {
namespace {

// By epoch. The weights are written last, so they vouch for the rest of their folder.
std::map<int, fs::path> kept_weights(const fs::path& results, const analysis::Run& run) {
  std::map<int, fs::path> kept;
  if (!is_plain_name(run.id) || !run.is_done()) return kept;
  const RunFolder folder = OutputFolder{fs::canonical(results).parent_path().parent_path()}.run(run.id);
  if (fs::exists(folder.last_weights() / "model.safetensors")) kept[run.epochs.back()] = folder.last_weights();
  const fs::path best = folder.best_weights();
  if (fs::exists(best / "model.safetensors") && fs::exists(best / "epoch")) {
    if (const auto epoch = parse_epoch(std::string(trim(read_file(best / "epoch"))))) kept.emplace(*epoch, best);
  }
  return kept;
}

fs::path weights_of(const Exporter& exporter, const Target& target) {
  const std::map<int, fs::path> kept = kept_weights(exporter.request.results, *target.cell->run);
  const std::string run = name_of_run(exporter, *target.cell);
  if (kept.empty()) {
    throw InputError(
        "{} has no weights. They are in the output folder that it finished in, if the job has keep_weights: best, "
        "last or both. Set that and run the job with --redo.",
        run);
  }
  if (kept.contains(target.epoch)) return kept.at(target.epoch);
  analysis::Words options;
  options.reserve(kept.size());
  for (const auto& [epoch, folder] : kept) {
    options.push_back(std::format("--epoch {} ({})", epoch, folder.filename().string()));
  }
  const bool is_selected = exporter.request.epoch.empty() || exporter.request.epoch == "best";
  throw InputError("{} kept no weights of epoch {}{}. Ask for {}.", run, target.epoch,
                   is_selected ? ", which the report selects" : "", join(options, " or "));
}

}  // namespace

void export_model(const Exporter& exporter) {
  const std::vector<Target> targets = choose_targets(exporter, Epochs::one);
  for (const Target& target : targets) {
    require_free_folder(target.path);
    weights_of(exporter, target);
  }
  for (const Target& target : targets) {
    const PendingFolder folder(target.path);
    for (const auto& entry : fs::directory_iterator(weights_of(exporter, target))) {
      const std::string name = entry.path().filename();
      if (name == "epoch" || name.starts_with('.')) continue;
      write_file(folder.path() / name, MappedFile(entry.path()).bytes());
    }
    folder.commit();
    exporter.written << std::format("{}: the weights after epoch {} of {}\n", target.path.string(), target.epoch,
                                    name_of_run(exporter, *target.cell));
  }
}

}  // namespace sweepmap::exchange
