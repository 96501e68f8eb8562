#include "cluster/scheduling/placement.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace sweepmap {
namespace {

using testing::ElementsAre;

// "rank:gpu:threads"
std::vector<std::string> placed(const std::vector<Resources>& ranks, int slots = 0, int threads = 0) {
  std::vector<std::string> texts;
  for (const Slot& slot : place_slots(ranks, slots, threads)) {
    texts.push_back(std::to_string(slot.rank) + ":" + slot.gpu + ":" + std::to_string(slot.threads));
  }
  return texts;
}

const std::vector<int> six_cores{0, 1, 2, 3, 4, 5};

TEST(Placement, RanksThatSeeAllOfAHostShareIt) {
  const Resources a{"a", six_cores, 0, {"2", "5"}};
  const Resources b{"b", six_cores, 0, {"2", "5"}};
  EXPECT_THAT(placed({a, b, a, b}), ElementsAre("0:2:3", "1:2:3", "2:5:3", "3:5:3"));
}

TEST(Placement, RanksThatSeeTheirOwnKeepThem) {
  EXPECT_THAT(placed({{"a", {0, 1}, 0, {"1"}}, {"a", {2}, 0, {"0"}}}), ElementsAre("0:1:2", "1:0:1"));
}

TEST(Placement, NoGpuIsLeftIdle) {
  const Resources rank{"a", six_cores, 0, {"0", "1", "2"}};
  EXPECT_THAT(placed({rank}), ElementsAre("0:0:2", "0:1:2", "0:2:2"));
  EXPECT_THAT(placed({rank, rank}), ElementsAre("0:0:2", "0:1:2", "1:2:2"));
}

TEST(Placement, MoreSlotsThanGpusShareThemEvenly) {
  const Resources rank{"a", six_cores, 0, {"0", "1"}};
  EXPECT_THAT(placed({rank, rank}, 2), ElementsAre("0:0:1", "0:1:1", "1:0:1", "1:1:1"));
}

TEST(Placement, ThreadsStayWithinWhatWasGranted) {
  EXPECT_THAT(placed({{"a", six_cores, 4}}, 2), ElementsAre("0::2", "0::2"));
  EXPECT_THAT(placed({{"a", {0}}}, 2), ElementsAre("0::1", "0::1"));
  EXPECT_THAT(placed({{"a", {0}}}, 0, 7), ElementsAre("0::7"));
}

}  // namespace
}  // namespace sweepmap
