#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "tests/engine/devices.hpp"

namespace sweepmap {
namespace {

class EachEngine : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(, EachEngine, every_path_in_fp32, testing::PrintToStringParamName());

// With dropout on, where the masks are our own.
TEST_P(EachEngine, AccumulatedBatchesEqualTheLargeOne) {
  const bool has_own_masks = GetParam().device == Device::cpu && GetParam().path != EnginePath::bucketed;
  const EngineSettings settings = tiny("roberta", has_own_masks ? 0.2 : 0);
  const auto whole = random_engine(settings);
  const std::vector<float> expected = whole->accumulate(batch_of({5, 30, 17, 8, 21}, 4)).get();

  const auto parts = random_engine(settings);
  std::vector<float> logits;
  for (TrainingBatch part : {batch_of({5, 30}, 4, 0), batch_of({17}, 4, 2), batch_of({8, 21}, 4, 3)}) {
    part.loss_scale = 1.0F / 5;
    for (const float logit : parts->accumulate(part).get()) logits.push_back(logit);
  }
  EXPECT_LT(relative_error(logits, expected), 1e-5);
  expect_same_gradients(read_all(*parts, TensorRole::gradient), read_all(*whole, TensorRole::gradient));
}

TEST_P(EachEngine, HeadsAddTheirGradientsInTheEncoder) {
  EngineSettings settings = tiny();
  settings.head_classes = {3, 2};
  std::vector<TrainingBatch> batches = {batch_of({5, 12}), batch_of({9, 3, 7}, 0, 2)};
  batches[1].head = 1;
  const auto gradients = [&](const std::vector<TrainingBatch>& given) {
    const auto engine = random_engine(settings);
    for (const TrainingBatch& batch : given) engine->accumulate(batch);
    return read_all(*engine, TensorRole::gradient);
  };
  Tensors sum = gradients({batches[0]});
  EXPECT_EQ(norm_of(sum.at("heads.1.weight")), 0);
  for (const auto& [name, second] : gradients({batches[1]})) {
    std::ranges::transform(sum.at(name), second, sum.at(name).begin(), std::plus());
  }
  EXPECT_GT(norm_of(sum.at("heads.1.weight")), 0);
  expect_same_gradients(gradients(batches), sum);
}

TEST_P(EachEngine, RestoredStateGoesOnBitForBit) {
  for (const int threads : {1, 2}) {
    EngineSettings settings = tiny("bert", 0.5);
    settings.threads = threads;
    settings.head_classes = {3, 2};
    expect_resuming_is_exact(settings);
  }
}

TEST(Engine, TheThreadCountChangesNoBit) {
  EngineSettings settings = tiny_settings("roberta", 0.1);
  const auto alone = random_engine(settings);
  take_steps(*alone, 0, 2);
  settings.threads = 3;
  const auto shared = random_engine(settings);
  take_steps(*shared, 0, 2);
  EXPECT_TRUE(read_all(*shared) == read_all(*alone));
}

TEST_P(EachEngine, EvaluationBetweenStepsChangesNothing) {
  const EngineSettings settings = tiny("bert", 0.1);
  const auto plain = random_engine(settings);
  const auto interrupted = random_engine(settings);
  take_steps(*plain, 0, 2);
  take_steps(*interrupted, 0, 1);
  interrupted->predict(batch_of(std::vector<int>(40, 77)).tokens, 0);
  take_steps(*interrupted, 1, 2);
  EXPECT_TRUE(read_all(*interrupted) == read_all(*plain));
}

TEST_P(EachEngine, ALargeEvaluationBatchGivesEachRowItsOwnLogits) {
  const auto engine = random_engine(tiny());
  std::vector<int> lengths;
  std::vector<float> expected;
  for (int row = 0; row < 130; ++row) {
    lengths.push_back(1 + 29 * row % 80);
    for (const float z : engine->predict(batch_of({lengths.back()}, 0, row).tokens, 0).get()) expected.push_back(z);
  }
  EXPECT_LT(relative_error(engine->predict(batch_of(lengths).tokens, 0).get(), expected), 1e-5);
  EXPECT_TRUE(engine->predict({}, 0).get().empty());
}

TEST(Engine, AModelFromScratchStartsAsInTransformers) {
  const EngineSettings settings = tiny_settings("roberta");
  Engine engine(settings);
  for (const ParameterSpec& parameter : engine.parameters()) {
    const std::string& name = parameter.name;
    const auto& shape = parameter.shape;
    engine.randomize(name);
    std::vector<float> values = engine.read(name);
    if (shape.size() == 1) {
      EXPECT_EQ(values, std::vector<float>(shape[0], name.ends_with("LayerNorm.weight") ? 1 : 0)) << name;
      continue;
    }
    if (name.ends_with("word_embeddings.weight") || name.ends_with("position_embeddings.weight")) {
      EXPECT_EQ(norm_of({values.begin() + 42, values.begin() + 84}), 0) << "the padding row of " << name;
      values.erase(values.begin() + 42, values.begin() + 84);
    }
    const auto count = static_cast<double>(values.size());
    const double five_errors = 5 * 0.15 / std::sqrt(count);
    EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / count, 0, five_errors) << name;
    EXPECT_NEAR(norm_of(values) / std::sqrt(count), 0.15, five_errors / std::sqrt(2)) << name;
  }
}

TEST(Engine, RandomWeightsDependOnSeedAndNameAlone) {
  EngineSettings settings = tiny_settings();
  const Tensors first = read_all(*random_engine(settings));
  EXPECT_NE(first.at("encoder.layer.0.attention.self.key.weight"),
            first.at("encoder.layer.1.attention.self.key.weight"));
  settings.architecture.layers = 1;
  settings.head_classes = {3, 2};
  EXPECT_EQ(random_engine(settings)->read("heads.0.weight"), first.at("heads.0.weight"));
  settings.seed = 2;
  EXPECT_NE(random_engine(settings)->read("heads.0.weight"), first.at("heads.0.weight"));
}

TEST(Engine, RefusesABatchThatDoesNotFitTheModel) {
  const auto engine = random_engine(tiny_settings("roberta"));
  std::vector<TrainingBatch> bad(7, batch_of({4, 6}));
  bad[0].tokens.input_ids[3] = 50;
  bad[1].tokens.token_type_ids[3] = 2;
  bad[2].tokens.offsets.back() = 11;
  bad[3].labels[1] = -1;
  bad[4].labels[1] = 3;
  bad[5].labels.pop_back();
  bad[6].head = 1;
  bad.push_back(batch_of({79}));
  bad.push_back(batch_of({4, 0}));
  for (std::size_t i = 0; i < bad.size(); ++i) EXPECT_THROW(engine->accumulate(bad[i]), std::invalid_argument) << i;
}

TEST(Engine, RefusesMissingOrMisshapenParameters) {
  Engine engine(tiny_settings());
  EXPECT_THROW(engine.predict(batch_of({4}).tokens, 0), std::logic_error);
  EXPECT_THROW(engine.write("heads.0.bias", std::vector<float>(4)), std::invalid_argument);
  EXPECT_THROW(engine.randomize("heads.1.bias"), std::invalid_argument);
  EXPECT_THROW(Engine(tiny_settings("bert", 1)), std::invalid_argument);
}

TEST(Engine, InTheNewerFamiliesNeitherResumingNorTheThreadCountChangesABit) {
  for (const char* family : {"deberta-v2", "modernbert", "qwen3"}) {
    EngineSettings settings = tiny_settings(family, 0.1);
    settings.head_classes = {3, 2};
    expect_resuming_is_exact(settings);
    std::vector<Tensors> trained;
    for (const int threads : {1, 3}) {
      settings.threads = threads;
      const auto engine = random_engine(settings);
      take_steps(*engine, 0, 3);
      trained.push_back(read_all(*engine));
    }
    EXPECT_TRUE(trained[0] == trained[1]) << family;
  }
}

}  // namespace
}  // namespace sweepmap
