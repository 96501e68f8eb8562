#include "tests/engine/devices.hpp"

namespace sweepmap {
namespace {

class EachOptimizer : public OnDevice {
 protected:
  // Newer LibTorch rounds Adam's betas to fp32 on a GPU, which moves 1 - 0.999 by a part in 80,000.
  static double within(double on_the_cpu) {
    return GetParam().device == Device::cuda && GetParam().path == EnginePath::padded ? 20 * on_the_cpu : on_the_cpu;
  }

  // The head's bias after one step from zero, with a gradient of 1 and a learning rate of 1.
  static float first_update(bool bias_correction) {
    EngineSettings settings = tiny();
    settings.adam = {.clip = 0, .bias_correction = bias_correction};
    const auto engine = random_engine(settings);
    engine->write("heads.0.bias", std::vector<float>(3, 0));
    engine->write("heads.0.bias", std::vector<float>(3, 1), TensorRole::gradient);
    engine->step(1);
    return engine->read("heads.0.bias")[0];
  }
};

INSTANTIATE_TEST_SUITE_P(, EachOptimizer, every_path_in_fp32, testing::PrintToStringParamName());

TEST_P(EachOptimizer, FirstStepWithBiasCorrectionIsTheLearningRate) {
  EXPECT_NEAR(first_update(true), -1, within(1e-6));
}
TEST_P(EachOptimizer, FirstStepWithoutItIsRootTenAsLong) { EXPECT_NEAR(first_update(false), -3.16228, within(1e-5)); }

TEST_P(EachOptimizer, DecaySparesBiasesAndLayerNormUnlessAskedNotTo) {
  for (const bool decay_all : {false, true}) {
    EngineSettings settings = tiny();
    settings.adam = {.weight_decay = 0.5, .decay_all = decay_all};
    const auto engine = random_engine(settings);
    TrainingBatch batch = batch_of({5});
    batch.loss_scale = 0;
    Tensors expected = read_all(*engine);
    engine->accumulate(batch);
    engine->step(1);
    for (auto& [name, values] : expected) {
      const bool spared = !decay_all && (name.ends_with(".bias") || name.find("LayerNorm") != std::string::npos);
      for (float& value : values) value *= spared ? 1 : 0.5F;
      EXPECT_TRUE(engine->read(name) == values) << name;
    }
  }
}

TEST_P(EachOptimizer, ClipsByTheNormOfAllGradientsAndReturnsItUnclipped) {
  for (const auto& [clip, factor] : {std::pair{1.0, 0.2}, {10.0, 1.0}, {0.0, 1.0}}) {
    EngineSettings settings = tiny();
    settings.adam.clip = clip;
    const auto engine = random_engine(settings);
    std::vector<float> words = engine->read("embeddings.word_embeddings.weight", TensorRole::gradient);
    words.back() = 4;
    engine->write("embeddings.word_embeddings.weight", words, TensorRole::gradient);
    engine->write("heads.0.bias", std::vector<float>{3, 0, 0}, TensorRole::gradient);
    EXPECT_DOUBLE_EQ(engine->step(0.1).get(), 5);
    EXPECT_NEAR(engine->read("heads.0.bias", TensorRole::first_moment)[0], 0.1 * 3 * factor, within(1e-7));
  }
}

TEST_P(EachOptimizer, ClearsTheGradients) {
  const EngineSettings settings = tiny();
  const auto engine = random_engine(settings);
  engine->accumulate(batch_of({9, 4}));
  EXPECT_GT(engine->step(0.01).get(), 0);
  for (const auto& [name, gradient] : read_all(*engine, TensorRole::gradient)) {
    EXPECT_EQ(norm_of(gradient), 0) << name;
  }
}

TEST_P(EachOptimizer, LeavesAloneAHeadThatHadNoBatch) {
  EngineSettings settings = tiny();
  settings.head_classes = {3, 2};
  settings.adam.weight_decay = 0.1;
  const auto engine = random_engine(settings);
  TrainingBatch batch = batch_of({9, 4});
  engine->accumulate(batch);
  engine->step(0.01);
  const std::vector<float> first_head = engine->read("heads.0.weight");
  const std::vector<float> second_bias = engine->read("heads.1.bias");

  batch.head = 1;
  EXPECT_EQ(engine->accumulate(batch).get().size(), 4U);
  engine->step(0.01);
  EXPECT_EQ(engine->read("heads.0.weight"), first_head);
  EXPECT_EQ(engine->update_counts(), (std::vector<std::int64_t>{2, 1, 1}));
  // Its own first step, whatever the encoder's count.
  EXPECT_NEAR(std::abs(engine->read("heads.1.bias")[0] - second_bias[0]), 0.01, 1e-6);
}

TEST_P(EachOptimizer, ReportsAGradientThatIsNotANumber) {
  const auto engine = random_engine(tiny());
  engine->write("encoder.layer.0.attention.self.query.bias", std::vector<float>(42, NAN));
  EXPECT_TRUE(std::isnan(engine->accumulate(batch_of({9})).get()[0]));
  EXPECT_TRUE(std::isnan(engine->step(0.01).get()));
}

}  // namespace
}  // namespace sweepmap
