// What a job says of one run, checked and typed. Datasets and models go by name.
//
// A field gives a setting its type and its default, and the struct that holds it decides whether it is in the run's id.
// Its row in setting_table.cpp gives it its key, its check and its help.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "settings/choices.hpp"

namespace sweepmap {

// In the run's id. The trainer finds them in its RunSpec.
// A default here never changes once it is released: an id that leaves a setting out stands for that default.
struct SpecSettings {
  int max_length = 128;
  int epochs = 3;
  std::optional<Precision> precision;
  bool deterministic = false;
  std::uint64_t seed = 1;
  int batch_size = 32;
  bool shuffle = true;
  Multitask multitask = Multitask::proportional;
  double learning_rate = 5e-5;
  RateSchedule schedule = RateSchedule::linear;
  AdamSettings adam;
  Freeze freeze;
  Lora lora;
  double eval_every = 0;
};

// Not in the run's id. The trainer finds them in its RunOptions.
struct OptionSettings {
  std::optional<Device> device;
  bool fast_path = true;
  int micro_batch = 0;
  KeepWeights keep_weights = KeepWeights::none;
};

// A number of rows, given outright or as a fraction.
struct Amount {
  std::optional<double> fraction;
  std::size_t count = 0;
};

// A count is a whole number in JSON, and a fraction never is: all rows are 1.0.
inline void to_json(Json& json, const Amount& amount) {
  json = amount.fraction ? Json(*amount.fraction) : Json(amount.count);
}

inline void from_json(const Json& json, Amount& amount) {
  amount = json.is_number_float() ? Amount{.fraction = json.get<double>()} : Amount{.count = json.get<std::size_t>()};
}

// A change to the rows of one training set.
struct RowChange {
  std::optional<Amount> amount;
  std::string from;  // Empty for the target.
};

// One epoch of a stage: its last, unless one of the other two says otherwise.
struct StageEpoch {
  std::string stage;
  int epoch = 0;
  bool is_best = false;
};

inline void to_json(Json& json, const StageEpoch& at) {
  json = at.stage;
  if (at.is_best || at.epoch > 0) json = {{"stage", at.stage}, {"epoch", at.is_best ? Json("best") : Json(at.epoch)}};
}

inline void from_json(const Json& json, StageEpoch& at) {
  at = {json.is_string() ? json : json.at("stage")};
  const Json epoch = json.is_string() ? Json() : json.value("epoch", Json());
  at.is_best = epoch == "best";
  if (epoch.is_number()) at.epoch = epoch;
}

// Its own fields stop at the plan. The id holds what they come to: hashes for names, and counts for fractions.
struct Settings : SpecSettings, OptionSettings {
  std::string recipe;
  std::string model;
  std::optional<StageEpoch> start_from;
  std::optional<bool> pretrained;
  std::vector<std::string> classes;
  std::string text_template;
  std::optional<double> dropout;
  double warmup = 0;

  std::string train;
  std::vector<std::string> dev;  // The first selects the epoch.
  std::vector<std::string> eval;
  RecordTrain record_train = RecordTrain::after_epoch;

  std::vector<std::string> aux;
  std::vector<std::string> leave_out;
  std::map<std::string, double> weights;
  std::map<std::string, std::string> heads;

  RowChange hold_out, subsample, remove;
  std::optional<std::uint64_t> hold_out_seed;
  std::optional<RemoveBy> remove_by;
  std::string remove_rows;
  RemoveControl remove_control = RemoveControl::none;

  // Where each key was set, and under "" the job's file.
  std::map<std::string, std::string> origins;

  [[nodiscard]] const std::string& where(const std::string& key) const {
    return origins.at(origins.contains(key) ? key : "");
  }
};

}  // namespace sweepmap
