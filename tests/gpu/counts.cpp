// Trains a case on its rows and scores some of them, as a run does. Prints the memory that this took and, on the
// stand-in, the cost of the last step. counts.py calls it.
#include <c10/cuda/CUDACachingAllocator.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "engine/graph/bucket_sizes.hpp"
#include "tests/bench/gpu_case.hpp"
#include "tests/gpu/stand_in/tally.hpp"

namespace sweepmap {
namespace {

namespace allocator = c10::cuda::CUDACachingAllocator;

void set_weights_to_zero(Engine& engine) {
  const std::int64_t most = std::ranges::max(engine.parameters(), {}, &ParameterSpec::size).size();
  // Pages that are only read take no memory.
  const std::unique_ptr<float, void (*)(void*)> zeros(static_cast<float*>(std::calloc(most, sizeof(float))), std::free);
  for (const ParameterSpec& parameter : engine.parameters()) {
    engine.write(parameter.name, {zeros.get(), static_cast<std::size_t>(parameter.size())});
  }
}

void score_by_length(Engine& engine, std::span<const TrainingBatch> batches) {
  std::vector<int> lengths;
  for (const TrainingBatch& batch : batches) {
    const std::vector<std::int32_t>& offsets = batch.tokens.offsets;
    for (std::size_t row = 1; row < offsets.size(); ++row) lengths.push_back(offsets[row] - offsets[row - 1]);
  }
  std::ranges::sort(lengths);
  PackedTokens tokens;
  for (const int length : lengths) {
    if (tokens.input_ids.size() + length > scoring_tokens) engine.predict(std::exchange(tokens, {}), 0);
    tokens.offsets.push_back(tokens.offsets.back() + length);
    tokens.input_ids.resize(tokens.offsets.back(), 1000);
    tokens.token_type_ids.resize(tokens.offsets.back());
  }
}

void count(const GpuCase& given) {
  Engine engine(given.settings);
  set_weights_to_zero(engine);
  const auto train = [&](const TrainingBatch& batch) {
    engine.accumulate(batch);
    engine.step(1e-5);
  };
  engine.step(0);
  allocator::emptyCache();
  allocator::resetPeakStats(0);
  const auto weights = static_cast<double>(allocator::getDeviceStats(0).allocated_bytes[0].current);
  std::ranges::for_each(given.batches, train);
  score_by_length(engine, std::span(given.batches).first(std::min<std::size_t>(given.batches.size(), 300)));

  const auto memory = allocator::getDeviceStats(0);
  std::cout << std::format(R"({{"weights_gb": {}, "activations_gb": {}, "peak_gb": {})", weights / 1e9,
                           (static_cast<double>(memory.allocated_bytes[0].peak) - weights) / 1e9,
                           (static_cast<double>(memory.reserved_bytes[0].peak) - weights) / 1e9);
  if (&stand_in::tally != nullptr) {
    stand_in::Tally& step = stand_in::tally() = {};
    train(given.batches.back());
    std::cout << std::format(R"(, "kernels": {}, "pointwise_gb": {}, "fp32_tflop": {})", step.kernels,
                             step.pointwise_bytes / 1e9, step.fp32_operations / 1e12);
  }
  std::cout << "}\n";
}

}  // namespace
}  // namespace sweepmap

int main(int argc, char** argv) try {
  sweepmap::count(sweepmap::GpuCase({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
