#include "tests/plan/planning.hpp"
#include "tests/support/tiny_decoder.hpp"

namespace sweepmap {
namespace {

class PlannedTemplate : public Planning {
 protected:
  Texts on_decoder(const std::string& text, const std::string& more = "seed=1") const {
    return {"model=" + write_tiny_decoder(scratch, "decoder").string(), "pretrained=false", "template=" + text, more};
  }
};

TEST_F(PlannedTemplate, EntersTheIdByItsTokens) {
  EXPECT_EQ(id(on_decoder(R"("{text_a}\n{text_b}\n")")), id(on_decoder("none")));
  EXPECT_NE(spec(on_decoder(R"("{text_a}?{text_b}\n")")).model.tokenizer, spec(on_decoder("none")).model.tokenizer);
}

TEST_F(PlannedTemplate, IsRefusedWhereItCannotApply) {
  using testing::HasSubstr;
  EXPECT_THAT(error({R"(template="{text_a}?{text_b}")"}), HasSubstr("the tokenizer of toy has separators of its own"));
  EXPECT_THAT(error(on_decoder(R"("{text_a}?")")), HasSubstr("lacks {text_b}, but toy_train has pairs"));
  EXPECT_THAT(error(on_decoder(R"("{text_a}?????{text_b}")", "max_length=6")),
              HasSubstr("max_length is 6, but the template takes 5 tokens"));
  EXPECT_THAT(refusal([&] { plan_file("run:\n  model: ./gone\n  train: toy_train\n  template: \"{a}\""); }),
              HasSubstr("mine.yaml:4: template has '{a}'"));
}

}  // namespace
}  // namespace sweepmap
