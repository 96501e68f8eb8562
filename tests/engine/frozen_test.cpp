// ops_test.cpp has the gradients of what still trains.
#include "engine/graph/fusion.hpp"
#include "engine/graph/tape.hpp"
#include "engine/parameters.hpp"
#include "tests/engine/devices.hpp"

namespace sweepmap {
namespace {

// The embeddings and the first two layers of three.
EngineSettings with_frozen_base(EngineSettings settings) {
  for (const ParameterSpec& parameter : build_network(settings.architecture, {}).parameters) {
    if (parameter.part != Part::head && !parameter.name.starts_with("encoder.layer.2.")) {
      settings.frozen.insert(parameter.name);
    }
  }
  return settings;
}

class EachFrozen : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(, EachFrozen, every_path_in_fp32, testing::PrintToStringParamName());

TEST_P(EachFrozen, NeitherMovesNorDecaysNorCountsInTheNorm) {
  EngineSettings settings = with_frozen_base(tiny());
  settings.adam = {.weight_decay = 0.1, .decay_all = true};
  const auto engine = random_engine(settings);
  const Tensors before = read_all(*engine);
  engine->accumulate(batch_of({9, 4}));
  double squares = 0;
  for (const auto& [name, gradient] : read_all(*engine, TensorRole::gradient))
    squares += std::pow(norm_of(gradient), 2);
  EXPECT_NEAR(engine->step(0.01).get() / std::sqrt(squares), 1, 1e-5);
  for (const auto& [name, values] : read_all(*engine)) {
    EXPECT_EQ(values == before.at(name), settings.frozen.contains(name)) << name;
  }
}

TEST_P(EachFrozen, GoesOnBitForBit) { expect_resuming_is_exact(with_frozen_base(tiny("roberta", 0.1))); }

TEST(Frozen, HasNoGradientAndNoMoments) {
  const EngineSettings settings = with_frozen_base(tiny_settings());
  const Network network = build_network(settings.architecture, {3}, settings.frozen);
  const std::int64_t layer = 4 * 42 * 43 + 70 * 43 + 42 * 71 + 4 * 42;
  EXPECT_EQ(engine::Parameters(network, {}).trained_size(), layer + 42L * 43 + 3L * 43);
  EXPECT_THROW(std::ignore = Engine(settings).read(*settings.frozen.begin(), TensorRole::first_moment),
               std::invalid_argument);
}

TEST(Frozen, TheBackwardPassEndsAtTheLowestLayerThatTrains) {
  const EngineSettings settings = with_frozen_base(tiny_settings());
  const Network network = build_network(settings.architecture, {3}, settings.frozen);
  const Graph graph = fused_graph_for(network.graph, network.logits[0], PoolFrom::queries);
  engine::Tape<int> tape(graph, true);
  std::vector<int> attention_layers;
  int nodes = 0;
  tape.forward([&](const Node& node, const std::vector<int>&) {
    return engine::OpResult<int>{0, [&](int, engine::InputGradients<int>) {
                                   ++nodes;
                                   if (const auto* op = std::get_if<op::Attention>(&node.op)) {
                                     attention_layers.push_back(op->dropout.layer);
                                   }
                                 }};
  });
  tape.backward(0);
  EXPECT_EQ(attention_layers, std::vector{2});
  EXPECT_EQ(nodes, 7 + 3) << "the last layer's, and the head's";
}

TEST(Frozen, RefusesWhatCannotBeFrozen) {
  for (const char* name : {"no.such.weight", "encoder.layer.0.attention.self.key.weight"}) {
    EngineSettings settings = tiny_settings();
    settings.frozen = {name};
    EXPECT_THROW(Engine{settings}, std::invalid_argument) << name;
  }
}

}  // namespace
}  // namespace sweepmap
