// The GPU's fast path, in each precision and on each device.
#include <algorithm>
#include <set>

#include "engine/backends/bucket.hpp"
#include "engine/backends/gpu/dropout_check.hpp"
#include "engine/self_check.hpp"
#include "tests/engine/devices.hpp"

namespace sweepmap::engine {
namespace {

std::vector<int> random_lengths(std::uint64_t seed, int most_rows, int longest) {
  const RandomKey key(seed, "lengths");
  std::vector<int> lengths(1 + key.below(most_rows, 0));
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    lengths[row] = seed % 5 == 0 ? longest : 1 + static_cast<int>(key.below(longest, 1 + row));
  }
  return lengths;
}

TEST(Bucket, EveryTokenBelongsToOneSequenceThatIsNeitherEmptyNorTooLong) {
  const Architecture architecture = tiny_settings().architecture;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    const TrainingBatch rows = batch_of(random_lengths(seed, 1 << seed % 8, 1 << seed / 8 % 10));
    const PackedBatch batch(architecture, rows, 1);
    const Bucket bucket = bucket_for(batch);
    const FilledBatch filled = fill(batch, bucket);
    ASSERT_EQ(filled.offsets.size(), bucket.sequences + 1);
    EXPECT_EQ(filled.offsets.back(), bucket.tokens);
    EXPECT_TRUE(std::ranges::equal(std::span(filled.offsets).first(rows.tokens.offsets.size()), rows.tokens.offsets));
    const auto is_bad = [&](std::int32_t start, std::int32_t end) {
      return end <= start || end - start > bucket.longest;
    };
    EXPECT_EQ(std::ranges::adjacent_find(filled.offsets, is_bad), filled.offsets.end());
    EXPECT_EQ(filled.cells.size(), bucket.tokens);
  }
}

TEST(Bucket, BatchesOf32NeedFewAndWasteLittle) {
  const Architecture architecture = tiny_settings().architecture;
  std::set<Bucket> buckets;
  double tokens = 0;
  double room = 0;
  for (std::uint64_t step = 0; step < 200; ++step) {
    std::vector<int> lengths(32);
    for (int row = 0; row < 32; ++row) lengths[row] = 5 + static_cast<int>(RandomKey(step, "lengths").below(70, row));
    const TrainingBatch rows = batch_of(lengths);
    const Bucket bucket = bucket_for(PackedBatch(architecture, rows, 1));
    buckets.insert(bucket);
    tokens += rows.tokens.offsets.back();
    room += static_cast<double>(bucket.tokens);
  }
  EXPECT_LE(buckets.size(), 16U);
  EXPECT_LT(room / tokens, 1.07);
}

class Bucketed : public OnDevice {
 protected:
  // Heads of a width that flash attention takes.
  static EngineSettings settings_for(std::string_view family, double dropout = 0) {
    EngineSettings settings = tiny(family, dropout);
    settings.architecture.hidden_size = 64;
    settings.architecture.max_positions = 200;
    settings.architecture.initializer_range = 0.1;
    settings.head_classes = {3, 2};
    return settings;
  }

  // bf16 keeps 8 bits.
  static double bound() { return GetParam().precision == Precision::bf16 ? 0.06 : 1e-4; }
};

INSTANTIATE_TEST_SUITE_P(, Bucketed,
                         testing::Values(Compute{Device::cpu, Precision::fp32, EnginePath::bucketed},
                                         Compute{Device::cpu, Precision::bf16, EnginePath::bucketed},
                                         Compute{Device::cuda, Precision::fp32, EnginePath::bucketed},
                                         Compute{Device::cuda, Precision::bf16, EnginePath::bucketed}),
                         testing::PrintToStringParamName());

// Buckets come again in another order, after a change of weights. Some have over 3,072 tokens, where a GPU takes the
// embeddings' gradient another way.
TEST_P(Bucketed, AgreesWithThePackedPathOnEveryShape) {
  for (const char* family : {"bert", "roberta"}) {
    EngineSettings settings = settings_for(family);
    const auto fast = random_engine(settings);
    settings.compute = {};
    const auto packed = random_engine(settings);
    int step = 0;
    for (const std::vector<int>& lengths : std::vector<std::vector<int>>{
             {5, 1, 16, 17, 40}, {9}, std::vector(18, 190), {40, 17, 2, 15, 7}, {64, 64}, {12}}) {
      SCOPED_TRACE(step);
      TrainingBatch batch = batch_of(lengths, step++);
      batch.head = lengths.size() == 1 ? 1 : 0;
      batch.labels.assign(lengths.size(), step % 2);
      EXPECT_LT(relative_error(fast->hidden_states(batch.tokens), packed->hidden_states(batch.tokens)), bound());
      EXPECT_LT(relative_error(fast->predict(batch.tokens, 1).get(), packed->predict(batch.tokens, 1).get()), bound());
      EXPECT_LT(relative_error(fast->accumulate(batch).get(), packed->accumulate(batch).get()), bound());
      const Tensors gradients = read_all(*packed, TensorRole::gradient);
      expect_same_gradients(read_all(*fast, TensorRole::gradient), gradients, bound());
      for (const auto& [name, gradient] : gradients) {
        if (norm_of(gradient) > 0) fast->write(name, gradient, TensorRole::gradient);
      }
      EXPECT_NEAR(fast->step(1e-3).get() / packed->step(1e-3).get(), 1, 1e-5);
    }
  }
}

// These have one bucket, so the second replays what the first recorded.
TEST_P(Bucketed, ABucketServesMoreRowsAndLongerOnesThanItWasRecordedWith) {
  EngineSettings settings = settings_for("bert");
  const auto fast = random_engine(settings);
  settings.compute = {};
  const auto packed = random_engine(settings);
  std::set<Bucket> buckets;
  for (const std::vector<int>& lengths : {std::vector(5, 20), {3, 60, 4, 5, 6, 7, 8, 9}}) {
    TrainingBatch batch = batch_of(lengths);
    batch.labels.assign(lengths.size(), 1);
    buckets.insert(bucket_for(PackedBatch(settings.architecture, batch, 1)));
    EXPECT_LT(relative_error(fast->predict(batch.tokens, 0).get(), packed->predict(batch.tokens, 0).get()), bound());
    EXPECT_LT(relative_error(fast->accumulate(batch).get(), packed->accumulate(batch).get()), bound());
    expect_same_gradients(read_all(*fast, TensorRole::gradient), read_all(*packed, TensorRole::gradient), bound());
  }
  EXPECT_EQ(buckets.size(), 1U);
}

TEST_P(Bucketed, AResultWaitsUnchangedWhileItsBucketIsUsedAgain) {
  const auto engine = random_engine(settings_for("bert"));
  const PackedTokens first = batch_of({9, 4}, 0).tokens;
  const PackedTokens second = batch_of({9, 4}, 1).tokens;
  const auto early = engine->predict(first, 0);
  const auto late = engine->predict(second, 0);
  EXPECT_NE(early.get(), late.get());
  EXPECT_EQ(early.get(), engine->predict(first, 0).get());
}

// The resumed engine records its buckets at other steps than the unbroken one did.
TEST_P(Bucketed, GoesOnBitForBitWhenDeterministic) {
  EngineSettings settings = settings_for("roberta", 0.3);
  settings.compute.deterministic = true;
  expect_resuming_is_exact(settings);
}

TEST_P(Bucketed, LearnsWithDropoutOn) {
  const auto engine = random_engine(settings_for("bert", 0.1));
  TrainingBatch batch = batch_of(std::vector(12, 9));
  for (; batch.step < 40; ++batch.step) {
    engine->accumulate(batch);
    engine->step(2e-3);
  }
  const std::vector<float> logits = engine->predict(batch.tokens, 0).get();
  for (std::size_t row = 0; row < batch.labels.size(); ++row) {
    EXPECT_EQ(std::max_element(&logits[3 * row], &logits[3 * row] + 3) - &logits[3 * row], batch.labels[row]);
  }
}

TEST_P(Bucketed, PassesItsSelfCheckWithRoomToSpare) {
  for (const Family& family : all_families()) {
    for (const auto& [rows, longest] : {std::pair{16, 128}, {1, 6}}) {
      EXPECT_LT(check_fast_path(settings_for(family.model_type, 0.1), rows, longest), 0.5) << family.model_type << rows;
    }
  }
}

// Longer than a tile of any attention kernel, and than the farthest distance that has a bucket of its own.
TEST_P(Bucketed, PassesItsSelfCheckOnLongRows) {
  for (const char* family : {"mpnet", "deberta-v2", "modernbert", "qwen2"}) {
    EngineSettings settings = settings_for(family, 0.1);
    settings.architecture.max_positions = 300;
    EXPECT_LT(check_fast_path(settings, 4, 256), 0.5) << family;
  }
}

// A team has at most 256 lanes. Here each kernel's row has more packs than that, so its lanes take a second turn.
TEST_P(Bucketed, PassesItsSelfCheckOnRowsWiderThanATeam) {
  for (const auto& [family, hidden, heads] : {std::tuple{"qwen2", 1056, 96}, {"deberta-v2", 288, 36}}) {
    EngineSettings settings = settings_for(family);
    settings.architecture.layers = 1;
    settings.architecture.vocabulary_size = 20;
    settings.architecture.hidden_size = hidden;
    settings.architecture.attention_heads = heads;
    settings.architecture.intermediate_size = 2064;
    if (settings.architecture.family->is_decoder) settings.lora = {.rank = 8, .targets = {"all-linear"}};
    EXPECT_LT(check_fast_path(settings, 4, 8), 0.5) << family;
  }
  for (const auto& [what, found, expected] : try_fused_dropout(GetParam(), 3, 2064)) {
    EXPECT_LT(relative_error(found, expected), GetParam().precision == Precision::bf16 ? 0.01 : 1e-4) << what;
  }
}

// On so few tokens the keys hardly turn, and the gradient of their bias is mostly rounding.
TEST_P(Bucketed, PassesItsSelfCheckOnShortRowsWhateverTheSeed) {
  EngineSettings settings = settings_for("qwen2");
  for (settings.seed = 1; settings.seed <= 24; ++settings.seed) {
    EXPECT_LT(check_fast_path(settings, 8, 6), 0.5) << settings.seed;
  }
}

TEST_P(Bucketed, PassesItsSelfCheckWithAdapters) {
  for (const char* family : {"deberta-v2", "llama"}) {
    EngineSettings settings = settings_for(family, 0.1);
    settings.lora = {.rank = 8, .dropout = 0.1};
    if (settings.architecture.family->is_decoder) settings.lora.targets = {"layers.2.mlp.up_proj"};
    EXPECT_LT(check_fast_path(settings, 16, 32), 0.5) << family;
  }
}

TEST_P(Bucketed, PassesItsSelfCheckWhateverTheAdaptersScale) {
  for (const auto& [rank, alpha] : {std::pair{8, 64.0}, {1, 256.0}, {64, 1.0}}) {
    EngineSettings settings = settings_for("qwen2");
    settings.lora = {.rank = rank, .alpha = alpha, .targets = {"all-linear"}};
    EXPECT_LT(check_fast_path(settings, 16, 32), 0.5) << rank;
  }
}

TEST_P(Bucketed, PassesItsSelfCheckWithAnObjectiveThatHasState) {
  EngineSettings settings = settings_for("bert", 0.1);
  settings.objective = {.loss = Loss::group_dro, .strength = 0.1, .groups = 3};
  EXPECT_LT(check_fast_path(settings, 16, 32), 0.5);
}

TEST_P(Bucketed, PassesItsSelfCheckAtTheWidthsOfPublishedModels) {
  const bool is_real_gpu = GetParam().device == Device::cuda && std::getenv("SWEEPMAP_STAND_IN") == nullptr;
  if (!is_real_gpu && std::getenv("SWEEPMAP_SLOW_TESTS") == nullptr) {
    GTEST_SKIP() << "takes minutes without a real GPU; set SWEEPMAP_SLOW_TESTS";
  }
  for (const auto& [hidden, heads] : {std::pair{384, 12}, {768, 12}, {1024, 16}}) {
    EngineSettings settings = settings_for("bert", 0.1);
    settings.architecture.vocabulary_size = 30522;
    settings.architecture.hidden_size = hidden;
    settings.architecture.attention_heads = heads;
    settings.architecture.intermediate_size = 4 * hidden;
    const double share = check_fast_path(settings, is_real_gpu ? 32 : 4, 128);
    RecordProperty("share_of_tolerance_" + std::to_string(hidden), std::to_string(share));
    EXPECT_LT(share, 0.5) << hidden;
  }
}

}  // namespace
}  // namespace sweepmap::engine
