#include "spec/schedule.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "common/random.hpp"

namespace sweepmap {
namespace {

using testing::DoubleEq;
using testing::Pointwise;

struct Sets {
  Sets(const std::vector<std::size_t>& sizes, Multitask multitask, bool shuffle)
      : spec{{.epochs = 2, .seed = 1, .batch_size = 2, .shuffle = shuffle, .multitask = multitask}} {
    for (const std::size_t size : sizes) {
      spec.train.push_back({.rows = size});
      Rows& numbers = rows.emplace_back(size);
      std::iota(numbers.begin(), numbers.end(), 0);
    }
  }

  // "a01+b23 a2" is two steps, the first with rows 0 and 1 of the target and rows 2 and 3 of the next set.
  [[nodiscard]] std::string epoch(int number) const {
    std::string text;
    for (const Step& step : steps_of_epoch(spec, rows, number)) {
      for (const Batch& batch : step) {
        text += &batch == &step.front() ? ' ' : '+';
        text += "abc"[batch.set];
        for (const int row : batch.rows) text += std::to_string(row);
      }
    }
    return text.substr(1);
  }

  RunSpec spec;
  std::vector<Rows> rows;
};

TEST(Schedule, OneSetKeepsItsShortLastBatchUnderEverySchedule) {
  for (const Multitask multitask : {Multitask::proportional, Multitask::in_turn, Multitask::paired}) {
    EXPECT_EQ(Sets({5}, multitask, false).epoch(2), "a01 a23 a4");
  }
}

TEST(Schedule, ProportionalPassesOnceOverEverySet) {
  EXPECT_EQ(Sets({8, 3}, Multitask::proportional, false).epoch(1), "a01 b01 a23 a45 b2 a67");
}

TEST(Schedule, InTurnPassesOnceOverTheTargetWhileOtherSetsGoOnOrStartAgain) {
  const Sets sets({4, 6, 2}, Multitask::in_turn, false);
  EXPECT_EQ(sets.epoch(1), "a01 b01 c01 a23 b23 c01");
  EXPECT_EQ(sets.epoch(2), "a01 b45 c01 a23 b01 c01");
}

TEST(Schedule, PairedAddsOneAuxiliaryBatchToEachOfTheTarget) {
  const Sets sets({4, 4, 2}, Multitask::paired, false);
  EXPECT_EQ(sets.epoch(1), "a01+b01 a23+c01");
  EXPECT_EQ(sets.epoch(2), "a01+b23 a23+b01");
}

TEST(Schedule, TheOrderDependsOnSeedAndEpochAlone) {
  Sets sets({9, 9}, Multitask::proportional, true);
  const std::string second = sets.epoch(2);
  EXPECT_NE(sets.epoch(1), second);
  EXPECT_EQ(sets.epoch(2), second);
  sets.spec.seed = 2;
  EXPECT_NE(sets.epoch(2), second);
}

TEST(Property, EachTargetRowComesOnceAnEpochAndTheRowsOfASetEquallyOften) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const RandomKey key(seed, "test");
    Sets sets({1 + key.below(30, 0), 1 + key.below(30, 1), 1 + key.below(30, 2)}, static_cast<Multitask>(seed % 3),
              true);
    sets.spec.batch_size = 1 + static_cast<int>(key.below(8, 3));
    std::vector<Rows> times = sets.rows;
    for (Rows& counts : times) std::ranges::fill(counts, 0);
    for (int epoch = 1; epoch <= 4; ++epoch) {
      const std::vector<Step> steps = steps_of_epoch(sets.spec, sets.rows, epoch);
      EXPECT_EQ(std::ssize(steps), steps_per_epoch(sets.spec));
      for (const Step& step : steps) {
        for (const Batch& batch : step) {
          for (const int row : batch.rows) ++times[batch.set][row];
        }
      }
      EXPECT_THAT(times[0], testing::Each(epoch));
      for (const Rows& set : times) EXPECT_LE(std::ranges::max(set) - std::ranges::min(set), 1);
    }
  }
}

TEST(LearningRate, WarmsUpFromZeroAndDecaysTowardsIt) {
  RunSpec spec = Sets({6}, Multitask::proportional, false).spec;
  spec.learning_rate = 4;
  spec.warmup_steps = 2;
  const auto rates = [&] {
    std::vector<double> all(6);
    for (int step = 0; step < 6; ++step) all[step] = learning_rate_at(spec, step);
    return all;
  };
  EXPECT_THAT(rates(), Pointwise(DoubleEq(), std::vector<double>{0, 2, 4, 3, 2, 1}));
  spec.schedule = RateSchedule::constant;
  EXPECT_THAT(rates(), Pointwise(DoubleEq(), std::vector<double>{0, 2, 4, 4, 4, 4}));
}

}  // namespace
}  // namespace sweepmap
