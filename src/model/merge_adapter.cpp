#include "model/merge_adapter.hpp"

#include <algorithm>

#include "engine/graph/network.hpp"
#include "model/adapter_tensors.hpp"

namespace sweepmap {
namespace {

// weight += scale · up down. The sum is taken in doubles, so each number is rounded once.
void add_product(std::vector<float>& weight, double scale, const std::vector<float>& up, const std::vector<float>& down,
                 std::size_t rank) {
  const std::size_t columns = down.size() / rank;
  std::vector<double> sums(columns);
  for (std::size_t row = 0; row < up.size() / rank; ++row) {
    float* values = &weight[row * columns];
    std::copy_n(values, columns, sums.begin());
    for (std::size_t k = 0; k < rank; ++k) {
      const double factor = scale * up[row * rank + k];
      for (std::size_t column = 0; column < columns; ++column) sums[column] += factor * down[k * columns + column];
    }
    std::ranges::transform(sums, values, [](double sum) { return static_cast<float>(sum); });
  }
}

}  // namespace

void merge_adapter(const fs::path& folder, const Weights& base) {
  const ModelConfig config = read_model_config(folder);
  const double scale = read_adapter_scale(folder);
  const Network network = build_network(config.architecture, {static_cast<int>(config.class_names.size())});
  AdapterTensors adapter(folder / adapter_name::tensors);
  save_weights(folder, config, 0, [&](const std::string& name) {
    const ParameterSpec& parameter = *std::ranges::find(network.parameters, name, &ParameterSpec::name);
    if (parameter.part == Part::head) return adapter.take(parameter.stored_name, parameter.shape);
    std::vector<float> values = base.read(name);
    const std::string layer = parameter.stored_name.substr(0, parameter.stored_name.rfind('.'));
    const std::int64_t rank = parameter.shape.size() == 2 ? adapter.rows_of(layer + Lora::down_suffix) : 0;
    if (rank > 0) {
      add_product(values, scale, adapter.take(layer + Lora::up_suffix, {parameter.shape[0], rank}),
                  adapter.take(layer + Lora::down_suffix, {rank, parameter.shape[1]}), rank);
    }
    return values;
  });
  adapter.require_all_taken();
  for (const char* name : {adapter_name::config, adapter_name::tensors, adapter_name::base}) fs::remove(folder / name);
}

}  // namespace sweepmap
