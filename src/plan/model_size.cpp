#include "plan/model_size.hpp"

#include "engine/graph/fusion.hpp"

namespace sweepmap {

ModelSize measure_model(const Architecture& architecture, const Freeze& freeze, const Lora& lora) {
  const Network network = build_network(architecture, {1}, frozen_parameters(architecture, freeze), lora);
  ModelSize size;
  for (const ParameterSpec& parameter : network.parameters) {
    if (parameter.group == 0) size.parameters += parameter.size();
    if (!parameter.trains) size.frozen_parameters += parameter.size();
  }
  for (const Node& node : fused_graph_for(network.graph, network.logits[0], PoolFrom::queries)) {
    if (node.rows != RowsOf::tokens || std::holds_alternative<op::Embed>(node.op)) continue;
    for (const Weight& weight : weights_of(node.op)) {
      if (weight.rows == 1) continue;
      // Going back takes one such matmul for the input's gradient, and one for the weight's.
      const double matmul = 2 * static_cast<double>(weight.rows * weight.columns);
      size.forward_flops += matmul;
      if (node.needs_gradient) size.backward_flops += network.trains(weight) ? 2 * matmul : matmul;
    }
  }
  return size;
}

}  // namespace sweepmap
