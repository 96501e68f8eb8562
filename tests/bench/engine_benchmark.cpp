// Training and evaluation of the model of MODEL/config.json with random weights, and the rate of a large matmul.
// Every 32 of ROWS are a batch, and the first batch only warms up.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "engine/backends/cpu/kernels/kernels.hpp"
#include "engine/engine.hpp"
#include "engine/runtime.hpp"
#include "model/config.hpp"
#include "tests/bench/rows.hpp"

namespace sweepmap {
namespace {

constexpr int batch_size = 32;

// Not getrusage, whose figure starts at that of the parent process.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return 1024 * std::stod(line.substr(line.find(':') + 1));
  }
  throw std::runtime_error("/proc/self/status does not give the peak memory");
}

void train(benchmark::State& state, const EngineSettings& settings, const std::vector<TrainingBatch>& batches) {
  Engine engine(settings);
  engine.randomize_all();
  auto next = batches.begin();
  const auto step = [&] {
    engine.accumulate(*next++);
    benchmark::DoNotOptimize(engine.step(2e-5).get());
  };
  step();
  for ([[maybe_unused]] auto iteration : state) step();
  state.SetItemsProcessed(state.iterations() * batch_size);
  state.counters["peak_bytes"] = peak_bytes();
}

// All rows in one call, which the engine cuts up as it sees fit.
void evaluate(benchmark::State& state, const EngineSettings& settings, const std::vector<TrainingBatch>& batches) {
  PackedTokens all;
  for (const TrainingBatch& batch : std::span(batches).subspan(1)) {
    const PackedTokens& part = batch.tokens;
    const std::int32_t start = all.offsets.back();
    for (const std::int32_t end : std::span(part.offsets).subspan(1)) all.offsets.push_back(start + end);
    std::ranges::copy(part.input_ids, std::back_inserter(all.input_ids));
    std::ranges::copy(part.token_type_ids, std::back_inserter(all.token_type_ids));
  }
  Engine engine(settings);
  engine.randomize_all();
  engine.predict(batches.front().tokens, 0);
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(engine.predict(all, 0).get());
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(all.sequences()));
}

// An item is one floating-point operation.
void sgemm(benchmark::State& state, int threads) {
  const std::int64_t size = state.range();
  const engine::Floats memory = engine::allocate(3 * size * size);
  const engine::Matrix all{memory.get(), 3 * size, size};
  for (std::int64_t i = 0; i < 3 * size * size; ++i) all.data[i] = static_cast<float>(i % 17) / 8 - 1;
  engine::use_threads(threads);
  const auto once = [&] {
    matmul(plain(all.row_range(0, size)), plain(all.row_range(size, size)), all.row_range(2 * size, size),
           engine::Write::replace);
  };
  once();
  for ([[maybe_unused]] auto iteration : state) once();
  state.SetItemsProcessed(state.iterations() * 2 * size * size * size);
}

void register_benchmarks(const std::vector<std::string>& arguments) {
  const auto number = [&](std::size_t index) { return std::stoi(arguments[index]); };
  const std::vector<TrainingBatch> batches = read_batches(arguments[0], batch_size);
  const EngineSettings settings{.architecture = read_model_config(arguments[2]).architecture,
                                .head_classes = {3},
                                .lora = {.rank = number(3)},
                                .adam = {.weight_decay = 0.01},
                                .threads = number(1)};
  benchmark::RegisterBenchmark("train", train, settings, batches)->Iterations(std::ssize(batches) - 1)->UseRealTime();
  benchmark::RegisterBenchmark("evaluate", evaluate, settings, batches)->Iterations(1)->UseRealTime();
  benchmark::RegisterBenchmark("sgemm", sgemm, settings.threads)->Arg(1536)->Arg(2048)->UseRealTime();
}

}  // namespace
}  // namespace sweepmap

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 5) {
    std::cerr << "usage: engine_benchmark ROWS THREADS MODEL LORA_RANK [--benchmark_...]\n";
    return 2;
  }
  sweepmap::register_benchmarks({argv + 1, argv + argc});
  benchmark::RunSpecifiedBenchmarks();
}
