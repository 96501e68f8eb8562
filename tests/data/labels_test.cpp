#include "data/labels.hpp"

#include <gtest/gtest.h>

#include "common/words.hpp"

namespace sweepmap {
namespace {

TEST(Labels, AHeadMeetsADatasetByNameOrAsPositiveAgainstTheRest) {
  const auto match = [](Words head, Words data) {
    return match_classes(infer_label_set(std::move(head)), infer_label_set(std::move(data)));
  };
  const Words three{"contradiction", "entailment", "neutral"};
  EXPECT_EQ(match({"contradiction", "neutral", "entailment"}, three), (std::vector{0, 2, 1}));
  EXPECT_EQ(match(three, {"entailment", "non-entailment"}), (std::vector{1, 0, 1}));
  EXPECT_EQ(match({"not_entailment", "entailment"}, {"entailment", "non-entailment"}), (std::vector{1, 0}));
  EXPECT_EQ(match({"duplicate", "not_duplicate"}, {"not_paraphrase", "paraphrase"}), (std::vector{1, 0}));
  EXPECT_EQ(match({"entailment", "not_entailment"}, three), std::nullopt);
  EXPECT_EQ(match(three, {"not_paraphrase", "paraphrase"}), std::nullopt);
  EXPECT_EQ(match({"entailment", "not_entailment"}, {"0", "1"}), std::nullopt);
}

TEST(Labels, EqualNumbersYieldToOppositePositiveLabels) {
  EXPECT_EQ(match_classes({{"0", "1"}, "nli", "0"}, {{"0", "1"}, "nli", "1"}), (std::vector{1, 0}));
}

}  // namespace
}  // namespace sweepmap
