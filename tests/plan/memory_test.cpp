#include "plan/memory.hpp"

#include "common/random.hpp"
#include "engine/graph/freeze.hpp"
#include "model/config.hpp"
#include "tests/support/scratch.hpp"

namespace sweepmap {
namespace {

constexpr Compute gpu_in_bf16{Device::cuda, Precision::bf16, EnginePath::bucketed};
const std::set<BatchShape> usual_batch{{32, 128}};

Architecture architecture_of(const std::string& config) {
  const Scratch scratch;
  return read_model_config(scratch.write("config.json", config).parent_path()).architecture;
}

TEST(MemoryEstimate, LlamaOfSevenBillionFitsEightyGigabytesOnlyWithLora) {
  const Architecture llama = architecture_of(R"({"model_type": "llama", "vocab_size": 32000, "hidden_size": 4096,
    "intermediate_size": 11008, "num_hidden_layers": 32, "num_attention_heads": 32})");
  const auto memory = [&](const Lora& lora) {
    return estimate_memory(build_network(llama, {3}, {}, lora), gpu_in_bf16, usual_batch, usual_batch);
  };
  // Llama 2's published count, with a classifier in place of the language model's head.
  constexpr double parameters = 6'738'415'616.0 - 32000.0 * 4096 + 3.0 * 4096;
  const Memory whole = memory({});
  EXPECT_EQ(whole.total() - whole.activations, parameters * (4 + 2 + 4 + 8));
  EXPECT_GT(whole.total(), 80e9);

  const Memory adapted = memory({.rank = 8});
  EXPECT_EQ(adapted.gradients, 4 * (32 * 2 * 2 * 8 * 4096 + 3 * 4096));
  EXPECT_LT(adapted.weights, 1e9);
  EXPECT_LT(adapted.total(), 50e9);
}

TEST(MemoryEstimate, BertKeepsWhatTheCpusBackwardPassReads) {
  const Architecture bert = architecture_of(R"({"model_type": "bert"})");
  const auto activations = [&](int frozen_layers) {
    const Network network = build_network(bert, {3}, frozen_parameters(bert, {Freeze::Extent::layers, frozen_layers}));
    return estimate_memory(network, {}, usual_batch, usual_batch).activations;
  };
  // Two norms, the inputs of three linear layers, Q, K and V; GELU and its derivative; attention's probabilities.
  constexpr double numbers_of_token = (2 + 3 + 3) * 768 + 2 * 3072 + 12 * 128;
  EXPECT_EQ(activations(1) - activations(2), 4 * numbers_of_token * 32 * 128);
}

TEST(MemoryEstimate, ScoringTakesNoGradientsAndNoMemoryForEachLayer) {
  const auto memory = [](int layers) {
    const Architecture bert =
        architecture_of(std::format(R"({{"model_type": "bert", "num_hidden_layers": {}}})", layers));
    return estimate_memory(build_network(bert, {3}), {}, {}, usual_batch);
  };
  EXPECT_EQ(memory(12).total(), memory(12).weights + memory(2).activations);
}

// Nine rows in ten are short.
RowLengths skewed_lengths() {
  RowLengths lengths{.sample = std::vector(100, 20), .longest = 200, .mean = 38, .rows = 10'000};
  std::fill(lengths.sample.begin() + 90, lengths.sample.end(), 200);
  return lengths;
}

TEST(LargestBatch, IsSeldomExceededAndNotFarAboveWhatIsDrawn) {
  const RowLengths lengths = skewed_lengths();
  const std::int64_t forecast = largest_random_batch(lengths, 32, 500).tokens;
  std::vector<std::int64_t> largest(100);
  for (std::size_t run = 0; run < largest.size(); ++run) {
    const RandomKey key(run, "rows");
    for (int batch = 0; batch < 500; ++batch) {
      std::int64_t tokens = 0;
      for (int row = 0; row < 32; ++row) tokens += lengths.sample[key.below(100, 32 * batch + row)];
      largest[run] = std::max(largest[run], tokens);
    }
  }
  std::ranges::sort(largest);
  EXPECT_GE(forecast, largest[90]);
  EXPECT_LT(forecast, 1.25 * largest[50]);
}

TEST(LargestBatch, HoldsTheLongestRowAndNoMoreThanRowsOfThatLength) {
  EXPECT_EQ(largest_random_batch({{128}, 128, 128, 1000}, 8, 1000).tokens, 8 * 128);
  EXPECT_EQ(largest_random_batch({{10}, 512, 10, 1000}, 4, 1).tokens, 512 + 3 * 10);
}

TEST(ScoringBatches, OfShortRowsHaveMostRows) {
  const std::set<BatchShape> expected{{204, 20, 4080}, {42, 200, 4080}};
  EXPECT_EQ(scoring_batches(skewed_lengths()), expected);
}

}  // namespace
}  // namespace sweepmap
