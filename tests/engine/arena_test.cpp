#include "engine/backends/cpu/arena.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "common/random.hpp"

namespace sweepmap::engine {
namespace {

TEST(Arena, LiveBuffersNeverOverlapAndFreedMemoryIsUsedAgain) {
  Arena arena;
  std::vector<std::set<float*>> places(3);
  for (std::set<float*>& places_of_round : places) {
    std::vector<Buffer> live(20);
    const RandomKey key(0, "arena");
    for (int turn = 0; turn < 2000; ++turn) {
      const std::size_t index = key.below(live.size(), 2UL * turn);
      Buffer& buffer = live[index];
      const auto mark = static_cast<float>(index);
      ASSERT_EQ(std::count(buffer.data, buffer.data + buffer.rows * buffer.columns, mark),
                buffer.rows * buffer.columns);
      buffer = arena.take(1 + static_cast<std::int64_t>(key.below(300, 2UL * turn + 1)), 7);
      std::fill_n(buffer.data, buffer.rows * buffer.columns, mark);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data) % 64, 0U);
      places_of_round.insert(buffer.data);
    }
  }
  EXPECT_EQ(places[1], places[2]);
}

}  // namespace
}  // namespace sweepmap::engine
