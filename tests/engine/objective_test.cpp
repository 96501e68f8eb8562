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

TEST_P(EachObjective, GroupDroInPartsIsThatOfTheWholeBatch) {
  EngineSettings settings = tiny();
  settings.objective = {.loss = Loss::group_dro, .strength = 2, .groups = 3};
  const auto whole = random_engine(settings);
  const auto split = random_engine(settings);
  for (int step = 0; step < 3; ++step) {
    std::vector parts{batch_of({5, 9, 3}, step), batch_of({7, 4}, step + 5)};
    parts[0].rows.groups = {0, 1, 1};
    parts[1].rows.groups = {1, 2};
    parts[0].loss_scale = parts[1].loss_scale = 0.2F;
    TrainingBatch batch = parts[0];
    const auto append = [](auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); };
    append(batch.tokens.input_ids, parts[1].tokens.input_ids);
    append(batch.tokens.token_type_ids, parts[1].tokens.token_type_ids);
    append(batch.tokens.offsets, std::vector{24, 28});
    append(batch.labels, parts[1].labels);
    append(batch.rows.groups, parts[1].rows.groups);
    EXPECT_LT(relative_error(split->accumulate(parts).get(), whole->accumulate(batch).get()), 1e-5);
    EXPECT_LT(relative_error(split->objective_state(), whole->objective_state()), 1e-5);
    EXPECT_LT(relative_error(split->read("heads.0.weight", TensorRole::gradient),
                             whole->read("heads.0.weight", TensorRole::gradient)),
              1e-5);
  }
}

// The first pass, which only sets the weights, must see the losses that the second trains on.
TEST_P(EachObjective, GroupDroInPartsDrawsTheSameDropoutInBothPasses) {
  EngineSettings settings = tiny("bert", 0.3);
  settings.architecture.initializer_range = 0.3;
  settings.objective = {.loss = Loss::group_dro, .strength = 1, .groups = 2};
  const auto engine = random_engine(settings);
  std::vector parts{batch_of({9}), batch_of({7})};
  parts[0].rows.groups = {0};
  parts[1].rows.groups = {1};
  parts[1].first_row = 1;
  const std::vector<float> logits = engine->accumulate(parts).get();
  const auto loss = [&](std::size_t row) { return -std::log(softmax(row_of(logits, row))[parts[row].labels[0]]); };
  EXPECT_NEAR(engine->objective_state()[0] - engine->objective_state()[1], loss(0) - loss(1), 1e-5);
}

TEST_P(EachObjective, GroupDroTakesRowsWithoutAGroupAsCrossEntropyDoes) {
  EngineSettings settings = tiny();
  const auto plain = random_engine(settings);
  settings.objective = {.loss = Loss::group_dro, .strength = 2, .groups = 3};
  const auto robust = random_engine(settings);
  for (Engine* engine : {plain.get(), robust.get()}) engine->accumulate(batch_of({5, 9, 3}));
  EXPECT_LT(relative_error(robust->read("heads.0.bias", TensorRole::gradient),
                           plain->read("heads.0.bias", TensorRole::gradient)),
            1e-6);
}

TEST_P(EachObjective, APartialLabelRaisesTheSumOfItsClasses) {
  EngineSettings settings = tiny();
  settings.objective.loss = Loss::partial_labels;
  const auto engine = random_engine(settings);
  TrainingBatch batch = batch_of({5, 9});
  batch.rows.targets = {1, 0, 1, 0, 1, 0};
  const std::vector<float> logits = engine->accumulate(batch).get();
  const std::vector<double> p = softmax(row_of(logits, 0));
  const std::vector<double> q = softmax(row_of(logits, 1));
  const std::vector<double> sums{p[0] - p[0] / (1 - p[1]) + q[0], p[1] + q[1] - 1, p[2] - p[2] / (1 - p[1]) + q[2]};
  for (std::size_t c = 0; c < 3; ++c)
    EXPECT_NEAR(engine->read("heads.0.bias", TensorRole::gradient)[c], sums[c] / 2, 1e-6);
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
