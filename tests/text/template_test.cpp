#include "tests/support/scratch.hpp"
#include "tests/support/tiny_decoder.hpp"
#include "text/tokenizer.hpp"

namespace sweepmap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Template : public testing::Test {
 protected:
  Tokenizer load() const { return Tokenizer(folder); }
  std::string refusal_of_template(std::string_view text) const {
    return refusal([&] { return load().with_template(text); });
  }

  Scratch scratch;
  fs::path folder = write_tiny_decoder(scratch, "decoder");
};

TEST_F(Template, ByDefaultALineBreakFollowsEachText) {
  EXPECT_THAT(load().encode("aa", "b", 9).input_ids, ElementsAre(1, 1, 3, 2, 3));
  EXPECT_THAT(load().encode("aa", std::nullopt, 9).input_ids, ElementsAre(1, 1, 3));
  EXPECT_EQ(load().with_template("{text_a}\n{text_b}\n").fingerprint(), load().fingerprint());
  EXPECT_EQ(load().padding_id(), 0);
}

TEST_F(Template, AFineTunedClassifierJoinsAPairAsItsTokenizerDoes) {
  scratch.write("decoder/config.json",
                R"({"model_type": "llama", "architectures": ["LlamaForSequenceClassification"]})");
  EXPECT_THAT(load().encode("aa", "b", 9).input_ids, ElementsAre(1, 1, 2));
  EXPECT_THAT(load().with_template("{text_b}?{text_a}").encode("aa", "b", 9).input_ids, ElementsAre(2, 4, 1, 1));
}

TEST_F(Template, AClassifierWhoseTextsEndInItsPaddingIsRefused) {
  const Scratch saved;
  load().save(saved.path());
  saved.write("config.json",
              R"({"model_type": "llama", "architectures": ["LlamaForSequenceClassification"], "pad_token_id": 3})");
  EXPECT_THAT(refusal([&] { return Tokenizer(saved.path()); }), HasSubstr("classifies the token before it"));
}

TEST_F(Template, MistakesAreNamed) {
  EXPECT_THAT(refusal_of_template("{premise}?{text_b}"), HasSubstr("has '{premise}'. Write {text_a} and"));
  EXPECT_THAT(refusal_of_template("{text_a}?{text_b"), HasSubstr("has '{'"));
  EXPECT_THAT(refusal_of_template("{text_a}}"), HasSubstr("has '}'"));
  EXPECT_THAT(refusal_of_template("{text_a}?{text_a}"), HasSubstr("has {text_a} twice"));
  EXPECT_THAT(refusal_of_template("{text_b}?"), HasSubstr("lacks {text_a}"));
  EXPECT_THAT(refusal_of_template(R"({text_a}\n{text_b})"), HasSubstr("put it in double quotes"));
  EXPECT_THAT(refusal_of_template("{text_a}z{text_b}"), HasSubstr("makes no token of"));
  EXPECT_THAT(refusal_of_template("{text_a}?{text_b}</s>"), HasSubstr("ends in </s>, the only token that can pad"));
}

}  // namespace
}  // namespace sweepmap
