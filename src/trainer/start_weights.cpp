#include "trainer/start_weights.hpp"

#include <algorithm>
#include <optional>

#include "common/error.hpp"
#include "model/weights.hpp"

namespace sweepmap {
namespace {

std::vector<float> in_order_of(const std::vector<int>& rows, const std::vector<float>& values) {
  const std::size_t width = values.size() / rows.size();
  std::vector<float> ordered;
  for (const int row : rows) {
    std::ranges::copy(std::span(values).subspan(row * width, width), std::back_inserter(ordered));
  }
  return ordered;
}

}  // namespace

void set_start_weights(Engine& engine, const Order& order, StartWeights which) {
  if (which == StartWeights::frozen && std::ranges::all_of(engine.parameters(), &ParameterSpec::trains)) return;
  const ModelSpec& model = order.spec.model;
  std::optional<Weights> weights;
  if (!model.weights.empty() && weights.emplace(order.model, model.architecture).fingerprint() != model.weights) {
    throw InputError("{}: the weights have changed since the sweep began. Start it again.", order.model.string());
  }
  const std::string target_head = "heads.0.";
  for (const ParameterSpec& parameter : engine.parameters()) {
    const std::string& name = parameter.name;
    if (which == StartWeights::frozen && parameter.trains) continue;
    if (name.starts_with(target_head) && !model.classifier.empty()) {
      engine.write(name, in_order_of(model.classifier, weights->read("classifier." + name.substr(target_head.size()))));
    } else if (weights && weights->contains(name)) {
      engine.write(name, weights->read(name));
    } else {
      engine.randomize(name);
    }
  }
}

}  // namespace sweepmap
