#include "common/strings.hpp"
#include "tests/plan/planning.hpp"

namespace sweepmap {
namespace {

class Adapting : public Planning {
 protected:
  Texts pretrained(Texts overrides) const {
    overrides.push_back(model_);
    return overrides;
  }

 private:
  std::string model_ = "model=" + checkpoint("tuned", R"({"0": "contradiction", "1": "entailment", "2": "neutral"})");
};

TEST_F(Adapting, EqualMeaningsGiveEqualIds) {
  const auto with_targets = [&](const std::string& targets) {
    return id(pretrained({"lora.rank=8", "lora.targets=" + targets}));
  };
  EXPECT_EQ(with_targets("[value, self.query]"), id(pretrained({"lora={rank: 8, alpha: 8, dropout: 0}"})));
  EXPECT_EQ(with_targets("[query, key, value, dense]"), with_targets("all-linear"));
  EXPECT_EQ(with_targets("[query, key]"), with_targets("[key, query]"));
  EXPECT_NE(with_targets("[query, key]"), with_targets("query"));
  EXPECT_EQ(id(pretrained({"lora={rank: none, alpha: 16, targets: key}"})), id(pretrained({})));
  EXPECT_EQ(id(pretrained({"epochs=0", "lora={rank: 8, targets: nothing}"})), id(pretrained({"epochs=0"})));
}

TEST_F(Adapting, MistakesAreRefusedWithTheirRemedy) {
  const std::vector<std::pair<Texts, std::string>> mistakes{
      {{"lora.rank=-1"}, "lora.rank must be from 0 to 4096"},
      {{"lora={rank: 8, alpha: 0}"}, "lora.alpha must be above 0"},
      {{"lora={rank: 8, dropout: 1}"}, "lora.dropout must be at least 0 and under 1"},
      {{"lora={r: 8}"}, "did you mean 'lora.rank'?"},
      {{"lora.alpha=16"}, "lora.alpha is set, but lora.rank is not"},
      {{"lora={rank: 8, targets: [query, q_proj]}"}, "no linear layer is called 'q_proj'; choose from dense, key,"},
      {{"lora.rank=8", "pretrained=false"}, "starts from random ones"},
      {{"lora.rank=8", "freeze=encoder"}, "none is left for lora's adapters"},
      {{"lora.rank=8", "freeze=2"}, "none is left for lora's adapters"}};
  for (const auto& [settings, message] : mistakes) {
    EXPECT_THAT(error(pretrained(settings)), testing::HasSubstr(message)) << join(settings);
  }
}

TEST_F(Adapting, TheBasesMatricesCostNoGradientOfTheirOwn) {
  const Architecture toy = spec().model.architecture;
  const ModelSize size = measure_model(toy, {}, {.rank = 8});
  const double width = toy.hidden_size;
  const double projections = 2 * width * 3 * width;
  const double rest_of_layer = 2 * width * (width + 2 * toy.intermediate_size);
  const double adapters = 2 * 2 * 2 * width * 8;
  // Of the last layer only the projections are computed for every token. Nothing under the first's needs a gradient.
  EXPECT_DOUBLE_EQ(size.forward_flops, 2 * (projections + adapters) + rest_of_layer);
  EXPECT_DOUBLE_EQ(size.backward_flops, projections + rest_of_layer + 2 * 2 * adapters);
  EXPECT_LT(plan(pretrained({"lora.rank=8"})).costs.front().flops, plan(pretrained({})).costs.front().flops);
}

TEST_F(Adapting, ANamedAxisMayBeCalledLora) {
  const Plan named = plan_file(
      "run: {train: toy_train, dev: toy_dev}\n"
      "sweep: {lora: {whole: {}, adapted: {lora: {rank: 4}}}}",
      pretrained({}));
  ASSERT_EQ(named.runs.size(), 2U);
  EXPECT_EQ(named.runs[0].spec.lora.rank, 0);
  EXPECT_EQ(named.runs[1].spec.lora.rank, 4);
}

}  // namespace
}  // namespace sweepmap
