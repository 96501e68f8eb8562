// corpus/ holds what fuzzing starts from, and every input with which it has found a fault.
#include <gtest/gtest.h>

#include "tests/fuzz/targets.hpp"
#include "tests/support/scratch.hpp"

namespace sweepmap {
namespace {

class Corpus : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Corpus, testing::ValuesIn(fuzz_targets()), [](const auto& test) { return test.param; });

TEST_P(Corpus, EveryInputIsReadOrRefusedWhereverItIsCutShort) {
  const Scratch scratch;
  int inputs = 0;
  for (const auto& file : fs::directory_iterator(fs::path(SWEEPMAP_SOURCE_DIR) / "tests/fuzz/corpus" / GetParam())) {
    const std::string bytes = read_file(file.path());
    for (std::size_t cut = 0; cut < bytes.size(); cut += 1 + bytes.size() / 100) {
      EXPECT_NO_THROW(feed(GetParam(), bytes.substr(0, bytes.size() - cut), scratch.path()))
          << file.path() << " less " << cut;
    }
    ++inputs;
  }
  EXPECT_GT(inputs, 0);
}

}  // namespace
}  // namespace sweepmap
