#include "store/staleness.hpp"

#include <algorithm>

#include "common/strings.hpp"

namespace sweepmap {

namespace {

Json readings_in(const Json& provenance) {
  Json readings = provenance.value("read", Json::object());
  if (provenance.contains("start_from")) readings["start_from"] = provenance["start_from"];
  return readings;
}

}  // namespace

StageIds stages_of(const RunState& state) {
  StageIds stages;
  const Json readings = readings_in(state.provenance);
  for (const auto& [key, reading] : readings.items()) stages[key] = reading.value("run", "");
  return stages;
}

bool rests_on_the_same(const Json& provenance, const Json& other) {
  // A run that trains alike and records other sets may stand for a stage.
  const auto without_ids = [](Json readings) {
    for (Json& reading : readings) reading.erase("run");
    return readings;
  };
  return without_ids(readings_in(provenance)) == without_ids(readings_in(other));
}

bool is_stale(const RunState& state, const std::string& key, const RunState& stage) {
  const Json reading = readings_in(state.provenance).value(key, Json());
  if (stage.status != RunStatus::done || reading.is_null()) return false;
  if (key == "start_from") {
    return weights_at(stage.epochs, {reading.value("epoch", 0), reading.value("step", Moment::end_of_epoch)}) !=
           reading.value("weights", "");
  }
  return std::ranges::any_of(stage.epochs, [&](const EpochRecord& record) {
    const auto now = record.logits.find(reading.at("data"));
    return now != record.logits.end() &&
           reading.at("logits").value(std::to_string(record.epoch), now->second) != now->second;
  });
}

// NOLINTNEXTLINE(misc-no-recursion): each run is entered once.
bool StaleRuns::contains(const std::string& id) {
  if (!known_.emplace(id, false).second || !is_hex(id, 16) || stages[id].empty()) return known_[id];
  const RunState state = read_run_state(out_.run(id));
  for (const auto& [key, stage] : stages[id]) {
    if (state.status == RunStatus::done && is_hex(stage, 16) &&
        (is_stale(state, key, read_run_state(out_.run(stage))) || contains(stage)))
      return known_[id] = true;
  }
  return false;
}

std::string remark_on_shortcoming(const std::string& shortcoming) {
  return "Some runs were " + shortcoming + ". `sweepmap run --redo` trains them again.";
}

}  // namespace sweepmap
