#pragma once

#include <string>
#include <vector>

#include "engine/graph/network.hpp"
#include "plan/plan.hpp"
#include "tests/support/scratch.hpp"

namespace sweepmap {

// Plans jobs on the toy model and data.
class Planning : public testing::Test {
 protected:
  using Texts = std::vector<std::string>;

  Plan plan_file(const std::string& text, const Texts& overrides = {}) {
    return make_plan({load_job(scratch.write("mine.yaml", text), load_catalog(), overrides)}, inputs);
  }
  Plan plan(const Texts& overrides = {}) {
    return plan_file("run: {model: toy, train: toy_train, dev: toy_dev}", overrides);
  }
  RunSpec spec(const Texts& overrides = {}) { return plan(overrides).runs.front().spec; }
  std::string id(const Texts& overrides = {}) { return plan(overrides).runs.front().id; }
  std::string error(const Texts& overrides) {
    return refusal([&] { plan(overrides); });
  }

  // A fine-tuned toy model of three classes, with every byte of its weights `fill`.
  std::string checkpoint(const std::string& name, const std::string& id2label, char fill = 0) {
    const fs::path toy = load_catalog().models.at("toy").folder;
    Json config = Json::parse(read_file(toy / "config.json"));
    config["id2label"] = Json::parse(id2label);
    scratch.write(name + "/config.json", config.dump());
    scratch.write(name + "/vocab.txt", read_file(toy / "vocab.txt"));
    Json header;
    std::int64_t end = 0;
    for (const ParameterSpec& parameter : build_network(read_model_config(toy).architecture, {3}).parameters) {
      const std::int64_t start = end;
      end += 4 * parameter.size();
      header[parameter.stored_name] = {{"dtype", "F32"}, {"shape", parameter.shape}, {"data_offsets", {start, end}}};
    }
    const std::uint64_t size = header.dump().size();
    const std::string prefix(reinterpret_cast<const char*>(&size), sizeof size);
    return scratch.write(name + "/model.safetensors", prefix + header.dump() + std::string(end, fill)).parent_path();
  }

  Scratch scratch;
  Inputs inputs{false};
};

}  // namespace sweepmap
