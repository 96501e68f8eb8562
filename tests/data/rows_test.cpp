#include <algorithm>
#include <numeric>

#include "common/random.hpp"
#include "data/row_list.hpp"
#include "data/selection.hpp"
#include "tests/support/scratch.hpp"

namespace sweepmap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int entailment = 0;
constexpr int neutral = 1;

// Every premise is "a b c".
Dataset nli(const std::vector<std::pair<std::string, int>>& rows) {
  Dataset data{.labels = infer_label_set({"entailment", "neutral", "contradiction"})};
  for (const auto& [hypothesis, label] : rows) {
    data.id.push_back("ex" + std::to_string(data.size()));
    data.text_a.emplace_back("a b c");
    data.text_b.push_back(hypothesis);
    data.label.push_back(label);
  }
  return data;
}

Dataset random_nli(RandomKey key) {
  std::vector<std::pair<std::string, int>> rows(150 + key.below(100, 0));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (int word = 0; word < 3; ++word) rows[row].first += {"abcde"[key.with(row).below(5, word)], ' '};
    rows[row].second = static_cast<int>(key.with(row).below(4, 9)) - 1;
  }
  return nli(rows);
}

TEST(Overlap, WorkedValues) {
  const Overlap overlap = measure_overlap("The cat saw a dog.", "the dog saw the bird.");
  EXPECT_DOUBLE_EQ(overlap.overlap, 5.0 / 6);
  EXPECT_DOUBLE_EQ(overlap.m2, 4.0 / 5);
  EXPECT_DOUBLE_EQ(overlap.m1, 4.0 / 6);
}

TEST(Overlap, IgnoresCaseAndAccentsAndIsZeroForAnEmptySentence) {
  EXPECT_EQ(measure_overlap("Un CAFÉ, vite", "cafe,").overlap, 1);
  for (const Overlap& overlap : {measure_overlap("a b", ""), measure_overlap("", "a b"), measure_overlap("", "")}) {
    EXPECT_THAT((std::vector{overlap.overlap, overlap.m1, overlap.m2}), ElementsAre(0, 0, 0));
  }
}

TEST(Minority, NeedsEveryWordOfTheHypothesisAndForParaphraseOfBothSentences) {
  Dataset data = nli({{"a b", neutral}, {"c b a a", neutral}, {"a x", neutral}, {"a b", entailment}, {"a", -1}});
  const RowRule rule{.removal = {.by = RemoveBy::minority}};
  EXPECT_THAT(RowSelector(data).candidates(rule), ElementsAre(0, 1));
  data.labels.task = "paraphrase";
  EXPECT_THAT(RowSelector(data).candidates(rule), ElementsAre(1));
}

TEST(Removal, TakesTheHighestOverlapFirstAndTiesByRowNumber) {
  const Dataset data = nli({{"x", neutral}, {"a x", 2}, {"a", entailment}, {"b x", neutral}, {"c", 2}, {"a", -1}});
  EXPECT_THAT(RowSelector(data).candidates({}), ElementsAre(4, 1, 3, 0));
  const Selection selection = RowSelector(data).select({.removal = {.count = 2}});
  EXPECT_THAT(selection.removed, ElementsAre(1, 4));
  EXPECT_THAT(selection.trained, ElementsAre(0, 2, 3));
}

TEST(Fraction, IsFlooredAsInDecimalArithmetic) {
  EXPECT_EQ(rows_in_fraction(0.1, 200), 20);
  EXPECT_EQ(rows_in_fraction(0.29, 100), 29);
  for (const auto& [fraction, count] : {std::pair{0.001, 392}, {0.004, 1570}, {0.016, 6283}, {0.064, 25132}}) {
    EXPECT_EQ(rows_in_fraction(fraction, 392'702), count);
  }
  for (int thousandths = 0; thousandths <= 1000; ++thousandths) {
    for (const std::size_t rows : {1, 100, 999, 1000, 392'702, 100'000'000}) {
      ASSERT_EQ(rows_in_fraction(thousandths / 1000.0, rows), thousandths * rows / 1000);
    }
  }
}

TEST(Property, ASmallerChoiceLiesInsideALargerAndThePartsNeverMeet) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const RandomKey key(seed, "test");
    const Dataset data = random_nli(key);
    RowSelector selector(data);
    for (const RemoveBy by : {RemoveBy::overlap, RemoveBy::minority, RemoveBy::random}) {
      RowRule rule{.seed = seed, .hold_out = key.below(20, 1), .hold_out_seed = seed, .removal = {.by = by}};
      rule.removal.count = 1 + key.below(selector.candidates(rule).size(), 2);
      const Selection more = selector.select(rule);
      EXPECT_EQ(more.removed.size(), rule.removal.count);
      EXPECT_EQ(more.held_out.size(), rule.hold_out);
      Rows all;
      for (const Rows& part : {more.trained, more.removed, more.held_out})
        std::ranges::copy(part, std::back_inserter(all));
      std::ranges::sort(all);
      EXPECT_EQ(all, data.labelled_rows());

      rule.removal.count = key.below(rule.removal.count, 3);
      EXPECT_TRUE(std::ranges::includes(more.removed, selector.select(rule).removed));
    }
    const Selection large = selector.select({.seed = seed, .hold_out = 10, .subsample = 60});
    const Selection small = selector.select({.seed = seed, .hold_out = 10, .subsample = 1 + key.below(59, 4)});
    EXPECT_EQ(large.trained.size(), 60);
    EXPECT_TRUE(std::ranges::includes(large.trained, small.trained));
    EXPECT_EQ(large.held_out, small.held_out);
  }
}

TEST(Property, EveryRowIsAsLikelyToBeRemovedAtRandom) {
  const Dataset data = nli(std::vector<std::pair<std::string, int>>(10, {"a", entailment}));
  std::vector<int> times(data.size());
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    const Selection selection = RowSelector(data).select({.seed = seed, .removal = {RemoveBy::random, 3}});
    for (const int row : selection.removed) ++times[row];
  }
  // 600 are expected, with a standard deviation of 20.5.
  for (const int count : times) EXPECT_NEAR(count, 600, 82);
}

TEST(RowList, NamesRowsByNumberOrById) {
  const Scratch scratch;
  const Dataset data = nli({{"a", 0}, {"b", 1}, {"c", 2}});
  const auto read = [&](const std::string& text) {
    return read_row_list(scratch.write("rows.txt", text), data, "mine");
  };
  EXPECT_THAT(read("2\r\n\r\n0\r\n"), ElementsAre(2, 0));
  EXPECT_THAT(read("row,confidence\n1,0.2\n"), ElementsAre(1));
  EXPECT_THAT(read("Row;confidence\r1.0;0,2\r;\r"), ElementsAre(1));
  EXPECT_THAT(read(R"({"id": "ex2"})"), ElementsAre(2));
  EXPECT_THAT(read("id\tregion\nex2\thard\n"), ElementsAre(2));
  EXPECT_THAT(read("dataset,note,id,row\nmine,\"a,\"\"b\",ex2,2\nmine,c,,0\n"), ElementsAre(2, 0));
  EXPECT_THAT(refusal([&] { read("id,row\nex2,0\n"); }), HasSubstr("rows.txt:2: row 0 has id 'ex0'"));
  EXPECT_THAT(refusal([&] { read("dataset,row\nmine,0\ndev,1\n"); }), HasSubstr("rows.txt:3: a row of dev"));
  EXPECT_THAT(refusal([&] { read("epoch,row\n2,0\n8,0\n"); }), HasSubstr("the lines of one epoch"));
  EXPECT_THAT(refusal([&] { read("0\n3\n"); }), HasSubstr("rows.txt:2: '3' is not a row number from 0 to 2"));
  EXPECT_THAT(refusal([&] { read("0,1\n"); }), HasSubstr("rows.txt:1: '0,1' is not a row number"));
  EXPECT_THAT(refusal([&] { read("1\n1\n"); }), HasSubstr("rows.txt:2: '1' is listed twice"));
  EXPECT_THAT(refusal([&] { read("id\nex7\n"); }), HasSubstr("rows.txt:2: the dataset has no row with id 'ex7'"));
}

}  // namespace
}  // namespace sweepmap
