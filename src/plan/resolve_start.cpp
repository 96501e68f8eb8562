#include "plan/resolve_start.hpp"

#include <algorithm>

#include "common/strings.hpp"

namespace sweepmap {

StartPoint resolve_start(const Settings& settings, const PlannedRun& stage) {
  const auto [name, epoch, is_best] = settings.start_from.value_or(StageEpoch{});
  const std::string& where = settings.where("start_from");
  const int epochs = stage.spec.epochs;
  if (epochs == 0)
    throw InputError("{}: stage '{}' has epochs: 0, so it trains nothing to start from. Give it an epoch.", where,
                     name);
  if (epoch > epochs)
    throw InputError("{}: epoch is {}, but stage '{}' has only {}. Lower it.", where, epoch, name,
                     count_of(epochs, "epoch"));
  if (is_best && stage.options.dev.empty()) {
    throw InputError("{}: stage '{}' has no dev set to find its best epoch on. Give it one, or name the epoch.", where,
                     name);
  }
  if (stage.spec.lora.rank > 0) {
    throw InputError(
        "{}: stage '{}' has lora, so it keeps only an adapter, and start_from needs a whole model. Give the stage "
        "lora.rank: none, or name its merged export as model.",
        where, name);
  }
  if (is_best && (epochs > 1 || stage.spec.eval_every > 0)) return {training_id(stage.spec), 0, stage.options.dev};
  return {training_id(stage.spec), epoch > 0 ? epoch : epochs};
}

KeptWeights weights_for(const StartPoint& start, const PlannedRun& stage) {
  if (start.epoch == 0) return {.best_on = {start.best_on}};
  if (start.epoch == stage.spec.epochs) return {.last = true};
  return {.epochs = {start.epoch}};
}

void remark_on_seen_rows(const Settings& settings, const Roles& roles, const PlannedRun& run, const PlannedRun& stage,
                         const Sources& sources, Inputs& inputs) {
  for (const std::string& name : roles.scored()) {
    const std::string& data = inputs.dataset(sources.datasets.at(name)).data.sha256;
    const auto seen = std::ranges::find(stage.spec.train, data, &TrainingSet::data);
    if (seen == stage.spec.train.end()) continue;
    // Of a set that the run trains on too, either the held-out rows are scored or the report says that none are.
    if (const auto own = std::ranges::find(run.spec.train, data, &TrainingSet::data); own != run.spec.train.end()) {
      const RowRule &rule = own->rule, &earlier = seen->rule;
      if (rule.hold_out == 0 || (rule.hold_out == earlier.hold_out && rule.hold_out_seed == earlier.hold_out_seed))
        continue;
    }
    inputs.remark(
        settings.where("start_from"),
        std::format("rows of {} that are scored here were trained on by the stage that these runs start from.", name));
  }
}

void remark_on_choice_of_start(const Settings& settings, const Roles& roles, const StartPoint& start,
                               const Sources& sources, Inputs& inputs) {
  for (const std::string& name : roles.eval) {
    if (name == roles.dev || inputs.dataset(sources.datasets.at(name)).data.sha256 != start.best_on) continue;
    inputs.remark(settings.where("start_from"),
                  std::format("the epoch of the stage that these runs start from is chosen on {}, an EVALUATION set, "
                              "whose scores are therefore optimistic.",
                              name));
  }
}

}  // namespace sweepmap
