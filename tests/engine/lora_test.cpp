// ops_test.cpp has the adapters' gradients on each backend, and parity/test_lora.py sets them beside peft's.
#include <gmock/gmock.h>

#include "engine/graph/freeze.hpp"
#include "engine/parameters.hpp"
#include "tests/engine/devices.hpp"

namespace sweepmap {
namespace {

std::vector<std::string> adapted_layers(const Lora& lora, const Freeze& freeze = {}) {
  const Architecture bert = tiny_settings().architecture;
  std::vector<std::string> layers;
  for (const ParameterSpec& parameter : build_network(bert, {3}, frozen_parameters(bert, freeze), lora).parameters) {
    const std::string& name = parameter.name;
    EXPECT_EQ(parameter.trains, parameter.is_adapter || parameter.part == Part::head) << name;
    if (name.ends_with(Lora::up_suffix)) layers.push_back(name.substr(0, name.rfind(Lora::up_suffix)));
  }
  return layers;
}

TEST(Lora, ATargetIsWholeWordsAtTheEndOfAName) {
  EXPECT_THAT(adapted_layers({.rank = 2, .targets = {"1.attention.self.key", "2.output.dense"}}),
              testing::ElementsAre("encoder.layer.1.attention.self.key", "encoder.layer.2.output.dense"));
  EXPECT_EQ(adapted_layers({.rank = 2, .targets = {"dense"}}).size(), 9);  // And not the pooler.
  const auto with_half_a_word = [] { adapted_layers({.rank = 2, .targets = {"query", "ense"}}); };
  EXPECT_THAT(with_half_a_word, testing::ThrowsMessage<std::invalid_argument>(
                                    testing::HasSubstr("'ense'; choose from dense, key, query, value")));
}

TEST(Lora, FrozenLayersGetNoAdapter) {
  EXPECT_THAT(adapted_layers({.rank = 2}, {Freeze::Extent::layers, 2}),
              testing::ElementsAre("encoder.layer.2.attention.self.query", "encoder.layer.2.attention.self.value"));
  EXPECT_THROW(adapted_layers({.rank = 2}, {Freeze::Extent::encoder}), std::invalid_argument);
}

TEST(Lora, InBf16OnlyTheFrozenMatricesAreKeptRounded) {
  EngineSettings settings = tiny_settings("llama");
  settings.lora = {.rank = 2};
  const Tensors exact = read_all(*random_engine(settings));
  settings.compute = {Device::cpu, Precision::bf16, EnginePath::bucketed};
  for (const auto& [name, values] : read_all(*random_engine(settings))) {
    const double error = relative_error(values, exact.at(name));
    EXPECT_EQ(error > 0, name.ends_with("_proj.weight")) << name;
    EXPECT_LT(error, 0x1p-8) << name;
  }
}

class EachAdapted : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(, EachAdapted, every_path_in_fp32, testing::PrintToStringParamName());

TEST_P(EachAdapted, ResumesBitForBit) {
  EngineSettings settings = tiny_settings("llama", 0.1);
  settings.compute = GetParam();
  settings.compute.deterministic = true;
  settings.lora = {.rank = 3, .dropout = 0.1};
  expect_resuming_is_exact(settings);
}

}  // namespace
}  // namespace sweepmap
