#include "engine/graph/architecture.hpp"

namespace sweepmap {

std::vector<ParameterShape> parameter_shapes(const Architecture& architecture, const std::vector<int>& head_classes) {
  const std::int64_t hidden = architecture.hidden_size;
  std::vector<ParameterShape> shapes;
  const auto add_linear = [&](const std::string& name, std::int64_t outputs, std::int64_t inputs) {
    shapes.push_back({name + ".weight", {outputs, inputs}});
    shapes.push_back({name + ".bias", {outputs}});
  };
  const auto add_norm = [&](const std::string& name) {
    shapes.push_back({name + ".LayerNorm.weight", {hidden}});
    shapes.push_back({name + ".LayerNorm.bias", {hidden}});
  };

  shapes.push_back({"embeddings.word_embeddings.weight", {architecture.vocabulary_size, hidden}});
  shapes.push_back({"embeddings.position_embeddings.weight", {architecture.max_positions, hidden}});
  shapes.push_back({"embeddings.token_type_embeddings.weight", {architecture.token_types, hidden}});
  add_norm("embeddings");
  for (int index = 0; index < architecture.layers; ++index) {
    const std::string layer = "encoder.layer." + std::to_string(index) + ".";
    // The engine stores parameters in this order, which makes the three projections one matrix and one bias.
    const std::string self = layer + "attention.self.";
    for (const char* part : {"query", "key", "value"}) shapes.push_back({self + part + ".weight", {hidden, hidden}});
    for (const char* part : {"query", "key", "value"}) shapes.push_back({self + part + ".bias", {hidden}});
    add_linear(layer + "attention.output.dense", hidden, hidden);
    add_norm(layer + "attention.output");
    add_linear(layer + "intermediate.dense", architecture.intermediate_size, hidden);
    add_linear(layer + "output.dense", hidden, architecture.intermediate_size);
    add_norm(layer + "output");
  }
  add_linear("pooler.dense", hidden, hidden);
  for (std::size_t head = 0; head < head_classes.size(); ++head) {
    add_linear("heads." + std::to_string(head), head_classes[head], hidden);
  }
  return shapes;
}

}  // namespace sweepmap
