// The losses against plain loops. A head's bias has the sum of the rows' gradients at the logits for its gradient.
#include <algorithm>
#include <numeric>

#include "tests/engine/devices.hpp"

namespace sweepmap {
namespace {

class EachObjective : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(, EachObjective, every_path_in_fp32, testing::PrintToStringParamName());

std::vector<double> softmax(std::vector<double> z) {
  const double largest = std::ranges::max(z);
  double total = 0;
  for (double& x : z) total += x = std::exp(x - largest);
  for (double& x : z) x /= total;
  return z;
}

std::vector<double> row_of(const std::vector<float>& logits, std::size_t row) {
  return {&logits[3 * row], &logits[3 * row] + 3};
}

// Stored results rest on this rounding.
TEST(Objective, CrossEntropysGradientIsRoundedOnceFromFp64) {
  for (const int classes : {2, 3, 11}) {
    EngineSettings settings = tiny_settings();
    settings.architecture.initializer_range = 0.5;
    settings.head_classes = {classes};
    const auto engine = random_engine(settings);
    for (int step = 0; step < 200; ++step) {
      TrainingBatch batch = batch_of({4}, step);
      batch.loss_scale = 1.0F / 7;
      engine->write("heads.0.bias", std::vector<float>(classes), TensorRole::gradient);
      const std::vector<float> logits = engine->accumulate(batch).get();
      std::vector<float> expected;
      for (const double p : softmax({logits.begin(), logits.end()})) {
        expected.push_back(
            static_cast<float>(batch.loss_scale * (p - (std::ssize(expected) == batch.labels[0] ? 1 : 0))));
      }
      ASSERT_EQ(engine->read("heads.0.bias", TensorRole::gradient), expected) << step;
    }
  }
}

TEST_P(EachObjective, TakesEachRowsTargetsWeightAndOffsets) {
  const auto engine = random_engine(tiny());
  TrainingBatch batch = batch_of({5, 9, 3});
  const std::vector<float> without = engine->predict(batch.tokens, 0).get();
  batch.rows = {.targets = {0.1F, 0.2F, 0.7F, 1, 0, 0, 0, 0.5F, 0.5F},
                .weights = {2, 0, 0.25F},
                .offsets = {1, -2, 0, 0, 0, 0, -0.5F, 3, 0.5F}};
  const std::vector<float> logits = engine->accumulate(batch).get();
  EXPECT_LT(relative_error(logits, without), 1e-6) << "offsets are in the loss alone";
  std::vector<float> expected(3);
  for (std::size_t row = 0; row < 3; ++row) {
    std::vector<double> z = row_of(logits, row);
    for (std::size_t c = 0; c < 3; ++c) z[c] += batch.rows.offsets[3 * row + c];
    for (std::size_t c = 0; c < 3; ++c) {
      expected[c] +=
          static_cast<float>(batch.rows.weights[row] / 3 * (softmax(z)[c] - batch.rows.targets[3 * row + c]));
    }
  }
  EXPECT_LT(relative_error(engine->read("heads.0.bias", TensorRole::gradient), expected), 1e-5);
}

TEST_P(EachObjective, GroupDroFollowsSagawasUpdate) {
  EngineSettings settings = tiny();
  settings.objective = {.loss = Loss::group_dro, .strength = 0.5, .groups = 4};
  const auto engine = random_engine(settings);
  std::vector<double> mixture(4, 0.25);
  for (int step = 0; step < 4; ++step) {
    TrainingBatch batch = batch_of({5, 9, 3, 8 + 20 * step, 4}, step);
    batch.rows.groups = {0, 2, 2, step % 2, 2};  // Never the last group.
    batch.loss_scale = 20;                       // 100 times the mean.
    const std::vector<float> logits = engine->accumulate(batch).get();
    const auto share_of = [&](std::size_t row) {
      return 1.0 / static_cast<double>(std::ranges::count(batch.rows.groups, batch.rows.groups[row]));
    };
    for (std::size_t row = 0; row < 5; ++row) {
      const double loss = -std::log(softmax(row_of(logits, row))[batch.labels[row]]);
      mixture[batch.rows.groups[row]] *= std::exp(0.5 * share_of(row) * loss);
    }
    const double total = std::reduce(mixture.begin(), mixture.end());
    for (double& weight : mixture) weight /= total;
    std::vector<float> expected(3);
    for (std::size_t row = 0; row < 5; ++row) {
      for (int c = 0; c < 3; ++c) {
        const double d_logit = softmax(row_of(logits, row))[c] - (c == batch.labels[row] ? 1 : 0);
        expected[c] += static_cast<float>(100 * mixture[batch.rows.groups[row]] * share_of(row) * d_logit);
      }
    }
    EXPECT_LT(relative_error(engine->read("heads.0.bias", TensorRole::gradient), expected), 1e-5) << step;
    engine->step(1e-3);
  }
  for (std::size_t group = 0; group < 4; ++group) {
    EXPECT_NEAR(std::exp(engine->objective_state()[group]), mixture[group], 1e-6);
  }
}

TEST_P(EachObjective, GoesOnBitForBitFromItsState) {
  EngineSettings settings = tiny("bert", 0.1);
  settings.head_classes = {3, 2};
  settings.objective = {.loss = Loss::group_dro, .strength = 0.5, .groups = 3};
  expect_resuming_is_exact(settings);
}

TEST(Objective, RefusesRowInputsThatDoNotFit) {
  const auto engine = random_engine(tiny_settings());
  const std::vector<RowInputs> bad{
      {.targets = {1, 0, 0}},       {.targets = {1, 0, 0, 2, -1, 0}},        {.weights = {1}},  {.weights = {1, NAN}},
      {.offsets = {0, 0, 0, 0, 0}}, {.offsets = {0, 0, 0, 0, 0, -INFINITY}}, {.groups = {0, 1}}};
  for (std::size_t i = 0; i < bad.size(); ++i) {
    TrainingBatch batch = batch_of({4, 6});
    batch.rows = bad[i];
    EXPECT_THROW(engine->accumulate(batch), std::invalid_argument) << i;
  }
  EXPECT_THROW(engine->set_objective_state(std::vector<float>(2)), std::invalid_argument);
}

}  // namespace
}  // namespace sweepmap
