#include <map>

#include "common/random.hpp"
#include "common/sha256.hpp"
#include "common/strings.hpp"
#include "tests/support/scratch.hpp"

namespace sweepmap {
namespace {

TEST(Files, AnUncommittedFileLeavesTheOldOneAndNoLitter) {
  const Scratch scratch;
  const fs::path target = scratch.write("a", "old");
  PendingFile(target).append("new");
  EXPECT_EQ(read_file(target), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(Files, AFolderIsNotReadAsAFile) {
  const Scratch scratch;
  EXPECT_THAT(refusal([&] { read_file(scratch.path()); }), testing::HasSubstr("not a file"));
}

TEST(Sha256, GivesTheStandardsValue) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Sha256, FieldsDoNotRunTogether) {
  EXPECT_NE(Sha256().add_field("ab").add_field("c").hex(), Sha256().add_field("a").add_field("bc").hex());
}

TEST(Random, EveryOrderIsAsLikely) {
  std::map<std::vector<int>, int> counts;
  for (int seed = 0; seed < 6000; ++seed) {
    std::vector<int> items{0, 1, 2};
    shuffle(items, RandomKey(seed, "order"));
    ++counts[items];
  }
  ASSERT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 120);  // Four standard deviations.
}

TEST(Random, SeedPurposeAndPositionAllMatter) {
  const std::uint64_t bits = RandomKey(1, "order").with(2).bits(0);
  EXPECT_NE(bits, RandomKey(2, "order").with(1).bits(0));
  EXPECT_NE(bits, RandomKey(1, "head").with(2).bits(0));
  EXPECT_NE(bits, RandomKey(1, "order").with(3).bits(0));
}

TEST(Strings, OnlyANearWordIsSuggested) {
  EXPECT_EQ(did_you_mean("optimiser.lr", {"seed", "optimizer.lr"}), "; did you mean 'optimizer.lr'?");
  EXPECT_EQ(did_you_mean("colour", {"seed", "optimizer.lr"}), "");
}

TEST(Strings, ANumberIsTheWholeText) {
  EXPECT_EQ(parse_number("2e-5"), 2e-5);
  for (const char* text : {"", "2x", "nan", "inf", "1,5"}) EXPECT_EQ(parse_number(text), std::nullopt) << text;
}

}  // namespace
}  // namespace sweepmap
