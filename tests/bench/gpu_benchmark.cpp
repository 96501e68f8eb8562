// Training on the bucketed path as a run does it, with random weights. The rows are passed through twice, and only
// the second pass is timed: the first records the graphs.
#include <benchmark/benchmark.h>

#include <iostream>
#include <thread>

#include "engine/self_check.hpp"
#include "tests/bench/gpu_case.hpp"

namespace sweepmap {
namespace {

void train(benchmark::State& state, const EngineSettings& settings, const std::vector<TrainingBatch>& batches) {
  Engine engine(settings);
  engine.randomize_all();
  const auto pass = [&] {
    std::vector<Future<double>> norms;
    for (const TrainingBatch& batch : batches) {
      engine.accumulate(batch);
      norms.push_back(engine.step(2e-5));
      if (norms.size() > 1) benchmark::DoNotOptimize(norms.end()[-2].get());
    }
    if (!(norms.back().get() > 0)) state.SkipWithError("the gradient is not a number");
  };
  pass();
  for ([[maybe_unused]] auto iteration : state) pass();
  state.SetItemsProcessed(std::ssize(batches) * std::ssize(batches.front().labels));
  state.SetLabel(engine.device() + ", " + name_of(settings.compute.precision));
}

}  // namespace
}  // namespace sweepmap

int main(int argc, char** argv) try {
  using namespace sweepmap;
  benchmark::Initialize(&argc, argv);
  GpuCase given({argv + 1, argv + argc});
  given.settings.threads = static_cast<int>(std::thread::hardware_concurrency());  // For drawing the weights.
  check_fast_path(given.settings, static_cast<int>(given.batches.front().labels.size()), 128);
  benchmark::RegisterBenchmark("train", train, given.settings, given.batches)->Iterations(1)->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
