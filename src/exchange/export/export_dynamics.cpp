#include <algorithm>
#include <set>

#include "analysis/dynamics/dynamics.hpp"
#include "common/json.hpp"
#include "common/strings.hpp"
#include "exchange/destination.hpp"
#include "exchange/export/run_choice.hpp"

namespace sweepmap::exchange {
namespace {

// As JSON. Cartography's own are integers, and it merges the rows that share one.
Words guids_of(const Exporter& exporter, const std::string& dataset) {
  const Dataset& data = exporter.sweep.examples(dataset).with_texts();
  const bool has_ids = std::set<std::string_view>(data.id.begin(), data.id.end()).size() == data.size();
  if (!has_ids) exporter.notes << "The ids of " << dataset << " repeat, so guid is the row number, from 0.\n";
  const bool are_integers = std::ranges::all_of(data.id, [](const std::string& id) {
    return !id.empty() && id.size() < 16 && id.find_first_not_of("0123456789") == std::string::npos &&
           (id == "0" || id.front() != '0');
  });
  Words guids;
  guids.reserve(data.size());
  for (std::size_t row = 0; row < data.size(); ++row) {
    guids.push_back(!has_ids ? std::to_string(row) : are_integers ? data.id[row] : json_text(data.id[row]));
  }
  return guids;
}

std::vector<int> class_of_each_label(const StoredOutputs& stored, const analysis::Examples& examples) {
  if (stored.logits.empty()) throw InputError("{}: only labels were stored, and dynamics are logits.", examples.name());
  const LabelSet head{.names = stored.classes};
  std::vector<int> classes;
  for (const std::string& label : examples.labels().names) {
    classes.push_back(head.index_of(label));
    if (classes.back() >= 0) continue;
    throw InputError("{}: its label {} is none of the classes [{}], as Cartography's gold must be. Export predictions.",
                     examples.name(), label, join(stored.classes));
  }
  return classes;
}

void write_dynamics(const Exporter& exporter, const Target& target) {
  const analysis::Cell& cell = *target.cell;
  const analysis::SetInRole set = choose_set(exporter, cell, {"train"});
  if (has(cell.foreign, set.name))
    throw InputError("{}: its labels are not the model's classes, so it has no dynamics. Use export rows.", set.name);
  const analysis::Examples& examples = exporter.sweep.examples(set.name);
  const Rows rows = analysis::rows_in_play(exporter.sweep, *cell.run, set);
  if (rows.empty()) throw InputError("{}: no row has a label, so there are no dynamics.", set.name);
  const Words guids = guids_of(exporter, set.name);
  analysis::PredictionReader reader(exporter.sweep);
  const StoredOutputs& stored = reader.stored();
  const PendingFolder folder(target.path);
  Words classes;
  int number = 0;
  for (const Moment moment : cell.run->moments_of_set.at(set.name)) {
    if (moment > target.moment) break;
    if (moment.is_within_epoch()) continue;
    const int epoch = moment.epoch;
    const Predictions& predictions = reader.read(cell, epoch, set.name);
    if (classes.empty()) classes = stored.classes;
    if (classes != stored.classes) throw InputError("{}: its classes change at epoch {}.", set.name, epoch);
    const std::vector<int> gold = class_of_each_label(stored, examples);
    std::string text;
    for (const std::int32_t row : rows) {
      if (predictions.label[row] == not_recorded) {
        throw InputError("{} has no finite logits for row {} of {} at epoch {}, and Cartography needs every epoch.",
                         name_of_run(exporter, cell), row, set.name, epoch);
      }
      text += std::format(R"({{"guid":{},"logits_epoch_{}":)", guids[row], number);
      for (std::size_t i = 0; i < classes.size(); ++i) {
        text += std::format("{}{}", i == 0 ? '[' : ',', static_cast<double>(stored.logits[row * classes.size() + i]));
      }
      text += std::format("],\"gold\":{}}}\n", gold[examples.gold()[row]]);
    }
    write_file(folder.path() / "training_dynamics" / std::format("dynamics_epoch_{}.jsonl", number++), text);
  }
  // Cartography counts the files in training_dynamics, so this stands beside it.
  write_file(folder.path() / "classes.txt", join(classes, "\n") + "\n");
  folder.commit();
  exporter.written << std::format("{}: {} of {} over {} of {}\n", target.path.string(), count_of(rows.size(), "row"),
                                  set.name, count_of(number, "epoch"), name_of_run(exporter, cell));
}

}  // namespace

void export_dynamics(const Exporter& exporter) {
  const std::vector<Target> targets = choose_targets(exporter, Epochs::all_at_once);
  for (const Target& target : targets) require_free_folder(target.path);
  for (const Target& target : targets) write_dynamics(exporter, target);
}

}  // namespace sweepmap::exchange
