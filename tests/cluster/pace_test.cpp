#include "cluster/scheduling/pace.hpp"

#include <gtest/gtest.h>

namespace sweepmap {
namespace {

TEST(Pace, CountsWorkByCostAndResumedWorkAsDone) {
  Pace pace({1, 3}, {0, 0.5});
  pace.start(1);
  pace.advance(1, 0.5);
  EXPECT_EQ(pace.seconds_left(1), std::nullopt);
  EXPECT_EQ(pace.share_done(), 0.375);
  pace.advance(1, 0.75);
  EXPECT_GT(pace.seconds_left(1), pace.seconds_left(2));
  pace.end(1, 1);
  EXPECT_EQ(pace.share_done(), 0.75);
}

}  // namespace
}  // namespace sweepmap
