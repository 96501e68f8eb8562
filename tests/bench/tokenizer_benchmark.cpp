// PAIRS has two texts on each line, with a tab between them.
#include <benchmark/benchmark.h>

#include <iostream>

#include "common/files.hpp"
#include "common/strings.hpp"
#include "text/tokenizer.hpp"

namespace sweepmap {
namespace {

// One pass with a new tokenizer, so that its cache of words starts empty.
void tokenize(benchmark::State& state, const std::string& folder, const std::string& pairs) {
  const Tokenizer tokenizer(folder);
  const std::string text = read_file(pairs);
  const std::vector<std::string_view> lines = split(text, '\n');
  std::size_t tokens = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (const std::string_view line : lines) {
      const std::size_t tab = line.find('\t');
      tokens += tokenizer.encode(line.substr(0, tab), line.substr(tab + 1), 128).input_ids.size();
    }
  }
  state.SetItemsProcessed(std::ssize(lines));
  state.counters["tokens"] = static_cast<double>(tokens);
}

}  // namespace
}  // namespace sweepmap

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 3) {
    std::cerr << "usage: tokenizer_benchmark MODEL_FOLDER PAIRS [--benchmark_...]\n";
    return 2;
  }
  benchmark::RegisterBenchmark("tokenize", sweepmap::tokenize, argv[1], argv[2])->Iterations(1)->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
}
