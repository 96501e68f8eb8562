// One of gpu_cases.py, from the command line that it makes: a file of rows, and then key=value.
#pragma once

#include <span>

#include "tests/bench/rows.hpp"
#include "tests/support/given_keys.hpp"

namespace sweepmap {

struct GpuCase {
  explicit GpuCase(std::span<char*> arguments) {
    if (arguments.size() < 2) throw std::invalid_argument("expected the arguments that gpu_cases.py gives");
    std::map<std::string, std::string> values;
    for (const std::string word : arguments.subspan(1)) {
      values[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    GivenKeys keys(values);
    settings = {
        .architecture = keys.architecture(),
        .head_classes = {3},
        .lora = {.rank = static_cast<int>(keys.number("lora.rank", 0)), .dropout = keys.number("lora.dropout", 0)},
        .adam = {.weight_decay = 0.01},
        .compute = {values["device"] == "cpu" ? Device::cpu : Device::cuda, Precision::bf16, EnginePath::bucketed}};
    keys.texts("lora.targets", settings.lora.targets);
    batches = read_batches(arguments[0], std::stoi(values.at("batch_size")));
  }

  EngineSettings settings;
  std::vector<TrainingBatch> batches;
};

}  // namespace sweepmap
