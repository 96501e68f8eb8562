// What a job says of one run, checked and typed. docs/jobs.md is the reference. Datasets and models go by name.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.hpp"

namespace sweepmap {

// A number of rows, given outright or as a fraction.
struct Amount {
  std::optional<double> fraction;
  std::size_t count = 0;
};

// A change to the rows of one training set.
struct RowChange {
  std::optional<Amount> amount;
  std::string from;  // Empty for the target.
};

struct Settings {
  std::string model;
  std::optional<bool> pretrained;
  std::vector<std::string> classes;

  std::string train;
  std::vector<std::string> dev;  // The first selects the epoch.
  std::vector<std::string> eval;
  std::string record_train = "after_epoch";
  std::string keep_weights = "none";

  std::uint64_t seed = 1;
  int epochs = 3;
  std::map<std::string, int> batch_size{{"default", 32}};  // By model.
  std::map<std::string, int> micro_batch{{"default", 0}};  // 0: the whole batch at once.
  int max_length = 128;
  std::optional<double> dropout;
  bool shuffle = true;
  ComputeRequest compute;

  double learning_rate = 5e-5;
  double warmup = 0;
  std::string schedule = "linear";
  AdamSettings adam;

  std::vector<std::string> aux;
  std::vector<std::string> leave_out;
  std::string multitask = "proportional";
  std::map<std::string, double> weights;
  std::map<std::string, std::string> heads;

  RowChange hold_out, subsample, remove;
  std::optional<std::uint64_t> hold_out_seed;
  std::string remove_by;  // Empty if not given.
  std::string remove_rows;
  std::string remove_control = "none";

  // Where each key was set, and under "" the job's file.
  std::map<std::string, std::string> origins;

  [[nodiscard]] const std::string& where(const std::string& key) const {
    return origins.at(origins.contains(key) ? key : "");
  }
};

}  // namespace sweepmap
