#include "plan/resolve_start.hpp"

#include "common/strings.hpp"

namespace sweepmap {

void check_epoch_of_stage(const StageEpoch& at, const std::string& where, const PlannedStage& stage) {
  if (const int epochs = stage.run->spec.epochs; at.epoch.number > epochs) {
    throw InputError("{}: epoch is {}, but stage '{}' has only {}. Lower it.", where, at.epoch.number, at.stage,
                     count_of(epochs, "epoch"));
  }
  if (at.epoch.is_best && stage.dev.empty()) {
    throw InputError("{}: stage '{}' has no dev set to find its best epoch on. Give it one, or name the epoch.", where,
                     at.stage);
  }
}

StartPoint resolve_start(const Settings& settings, const PlannedStage& stage) {
  const auto [name, epoch] = settings.start_from.value_or(StageEpoch{});
  const std::string& where = settings.where("start_from");
  const RunSpec& spec = stage.run->spec;
  if (spec.epochs == 0)
    throw InputError("{}: stage '{}' has epochs: 0, so it trains nothing to start from. Give it an epoch.", where,
                     name);
  check_epoch_of_stage({name, epoch}, where, stage);
  if (spec.lora.rank > 0) {
    throw InputError(
        "{}: stage '{}' has lora, so it keeps only an adapter, and start_from needs a whole model. Give the stage "
        "lora.rank: none, or name its merged export as model.",
        where, name);
  }
  if (epoch.is_best && (spec.epochs > 1 || spec.eval_every > 0)) return {training_id(spec), 0, stage.dev};
  return {training_id(spec), epoch.number > 0 ? epoch.number : spec.epochs};
}

KeptWeights weights_for(const StartPoint& start, const PlannedRun& stage) {
  if (start.epoch == 0) return {.best_on = {start.best_on}};
  if (start.epoch == stage.spec.epochs) return {.last = true};
  return {.epochs = {start.epoch}};
}

}  // namespace sweepmap
