// Statistical bounds are five standard errors, and the draws are fixed, so no test here passes or fails by chance.
#include "engine/dropout.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "engine/backends/cpu/kernels/kernels.hpp"
#include "engine/batch.hpp"
#include "tests/engine/devices.hpp"

namespace sweepmap::engine {
namespace {

constexpr int draws = 200'000;
const double five_errors = 5 / std::sqrt(draws);

Dropout dropout_at(double rate, std::uint64_t seed = 1, std::int64_t step = 0,
                   DropoutSite site = DropoutSite::feed_forward, int layer = 0) {
  const Architecture architecture = tiny_settings("roberta", rate).architecture;
  return PackedBatch(architecture, batch_of({4}, step), seed).dropout({site, layer, rate});
}

// Of two functions from a draw's number to its factor, both dropping at `rate`.
double correlation(const std::function<float(int)>& a, const std::function<float(int)>& b, double rate) {
  double sum = 0;
  for (int i = 0; i < draws; ++i) sum += ((a(i) == 0 ? 1 : 0) - rate) * ((b(i) == 0 ? 1 : 0) - rate);
  return sum / draws / (rate * (1 - rate));
}

// Runs through columns, tokens and sequences as a batch does, moved by the given amounts.
std::function<float(int)> factors(Dropout dropout, int sequence = 0, int token = 0, int column = 0) {
  return [=](int i) { return dropout.mask(i / 4096 + sequence, i / 128 % 32 + token)(i % 128 + column); };
}

TEST(Dropout, DropsAtItsRateAndScalesTheRest) {
  for (const double rate : {0.0, 0.01, 0.1, 0.5, 0.9}) {
    std::vector<float> numbers(draws, 2);
    std::vector<TokenPlace> places;
    places.reserve(draws / 100);
    for (int row = 0; row < draws / 100; ++row) places.push_back({row / 20, row % 20});
    const Matrix x{numbers.data(), draws / 100, 100};
    drop(x, {dropout_at(rate), places}, x);

    const auto dropped = std::ranges::count(numbers, 0.0F);
    EXPECT_NEAR(static_cast<double>(dropped) / draws, rate, five_errors * std::sqrt(rate * (1 - rate)));
    EXPECT_EQ(std::ranges::count(numbers, static_cast<float>(2 / (1 - rate))), draws - dropped);
  }
}

TEST(Dropout, MasksAreIndependent) {
  for (const double rate : {0.1, 0.5}) {
    const Dropout base = dropout_at(rate);
    const std::map<std::string, std::function<float(int)>> neighbours = {
        {"seed", factors(dropout_at(rate, 2))},
        {"step", factors(dropout_at(rate, 1, 1))},
        {"site", factors(dropout_at(rate, 1, 0, DropoutSite::attention_output))},
        {"layer", factors(dropout_at(rate, 1, 0, DropoutSite::feed_forward, 1))},
        {"sequence", factors(base, 1)},
        {"token", factors(base, 0, 1)},
        {"next column", factors(base, 0, 0, 1)},
        {"column after next", factors(base, 0, 0, 2)},
        {"next vector", factors(base, 0, 0, 16)},
        {"next key", factors(base, 0, 0, static_cast<int>(attention_index(0, 1)))}};
    EXPECT_NEAR(correlation(factors(base), factors(base), rate), 1, 0.05);
    for (const auto& [name, neighbour] : neighbours) {
      EXPECT_NEAR(correlation(factors(base), neighbour, rate), 0, five_errors) << name;
    }
  }
}

TEST(Dropout, EachSiteHasItsOwnRate) {
  for (const char* family : {"bert", "roberta"}) {
    Architecture architecture = tiny_settings(family).architecture;
    architecture.hidden_dropout = 0.2;
    architecture.attention_dropout = 0.5;
    architecture.classifier_dropout = 0.75;
    std::map<DropoutSite, double> rates;
    for (const Node& node : build_network(architecture, {3}).graph) {
      if (const auto* dropout = std::get_if<op::Dropout>(&node.op)) rates[dropout->site] = dropout->rate;
      if (const auto* attention = std::get_if<op::Attention>(&node.op)) {
        rates[attention->dropout.site] = attention->dropout.rate;
      }
    }
    std::map<DropoutSite, double> expected{{DropoutSite::embeddings, 0.2},
                                           {DropoutSite::attention, 0.5},
                                           {DropoutSite::attention_output, 0.2},
                                           {DropoutSite::feed_forward, 0.2},
                                           {DropoutSite::head_input, 0.75}};
    if (architecture.family->model_type == "roberta") expected[DropoutSite::pooler_input] = 0.75;
    EXPECT_EQ(rates, expected) << family;
  }
}

class EachDropout : public OnDevice {};

INSTANTIATE_TEST_SUITE_P(, EachDropout, every_path_in_fp32, testing::PrintToStringParamName());

TEST_P(EachDropout, IsOffInEvaluationAndNewForEachStepAndRow) {
  const auto engine = random_engine(tiny("bert", 0.3));
  TrainingBatch batch = batch_of({12, 7});
  std::set<std::vector<float>> outcomes = {engine->predict(batch.tokens, 0).get(), engine->accumulate(batch).get()};
  EXPECT_TRUE(outcomes.contains(random_engine(tiny())->predict(batch.tokens, 0).get()));
  EXPECT_TRUE(outcomes.contains(engine->accumulate(batch).get()));
  batch.step = 1;
  outcomes.insert(engine->accumulate(batch).get());
  batch.first_row = 1;
  outcomes.insert(engine->accumulate(batch).get());
  EXPECT_EQ(outcomes.size(), 4U);
}

// Half the mean squared difference between the logits of two copies of one row, over 2,000 pairs.
double scatter_of_logits(EngineSettings settings) {
  settings.architecture.hidden_dropout = 0.05;
  const auto engine = random_engine(settings);
  constexpr int length = 4;
  TrainingBatch batch = batch_of(std::vector(200, length));
  for (std::size_t i = length; i < batch.tokens.input_ids.size(); ++i)
    batch.tokens.input_ids[i] = batch.tokens.input_ids[i % length];
  double sum = 0;
  for (; batch.step < 20; ++batch.step) {
    const std::vector<float> logits = engine->accumulate(batch).get();
    for (std::size_t i = 0; i < 300; ++i) sum += std::pow(double{logits[i]} - logits[i + 300], 2);
  }
  return sum / 2 / 2000;
}

// Paths draw other masks, so only their effect can be compared.
TEST_P(EachDropout, ScattersTheLogitsAsMuchAsOnThePackedPath) {
  EngineSettings packed = tiny_settings();
  packed.seed = 2;
  EXPECT_NEAR(scatter_of_logits(tiny()) / scatter_of_logits(packed), 1, 5 * std::sqrt(4.0 / 2000));
}

// Along its own direction, a gradient's norm is the derivative of the loss.
TEST_P(EachDropout, GradientIsTheDerivativeOfTheLossUnderTheSameMasks) {
  const EngineSettings settings = tiny("roberta", 0.3);
  const auto engine = random_engine(settings);
  const TrainingBatch batch = batch_of({12, 7, 20});
  engine->accumulate(batch);
  for (const auto& [name, gradient] : read_all(*engine, TensorRole::gradient)) {
    if (name.ends_with("key.bias")) continue;
    EXPECT_NEAR(derivative_along(*engine, batch, name, gradient, 0.01) / norm_of(gradient), 1, 0.005) << name;
  }
}

}  // namespace
}  // namespace sweepmap::engine
