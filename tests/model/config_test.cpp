#include "model/config.hpp"

#include "tests/support/scratch.hpp"

namespace sweepmap {
namespace {

using testing::HasSubstr;

ModelConfig config_of(const std::string& text) {
  const Scratch folder;
  folder.write("config.json", text);
  return read_model_config(folder.path());
}

ModelConfig bert_with(const std::string& settings) { return config_of(R"({"model_type": "bert", )" + settings + "}"); }

TEST(Config, RobertaLosesTwoPositionsToItsPaddingToken) {
  EXPECT_EQ(config_of(R"({"model_type": "roberta", "max_position_embeddings": 514})").architecture.longest_input(),
            512);
  EXPECT_EQ(bert_with(R"("max_position_embeddings": 512)").architecture.longest_input(), 512);
}

TEST(Config, TheClassifiersDropoutFollowsTheHiddenUnlessGiven) {
  const std::string hidden = R"("hidden_dropout_prob": 0.3, "classifier_dropout": )";
  EXPECT_EQ(bert_with(hidden + "null").architecture.classifier_dropout, 0.3);
  EXPECT_EQ(bert_with(hidden + "0").architecture.classifier_dropout, 0);
}

TEST(Config, ClassesAreInTheOrderOfTheirNumbers) {
  std::string labels = R"("0": "class 0")";
  for (int id = 11; id > 0; --id) labels += std::format(R"(, "{0}": "class {0}")", id);
  const std::vector<std::string> names = bert_with(R"("id2label": {)" + labels + "}").class_names;
  ASSERT_EQ(names.size(), 12U);
  for (int id = 0; id < 12; ++id) EXPECT_EQ(names[id], std::format("class {}", id));
}

TEST(Config, RefusesWhatWouldComputeSomethingElseAndNamesTheSetting) {
  const std::vector<std::pair<std::string, std::string>> settings = {{"hidden_act", R"("gelu_new")"},
                                                                     {"position_embedding_type", R"("relative_key")"},
                                                                     {"is_decoder", "true"},
                                                                     {"auto_map", R"({"AutoModel":"mine.Model"})"},
                                                                     {"pruned_heads", R"({"0":[1]})"},
                                                                     {"num_attention_heads", "7"},
                                                                     {"num_hidden_layers", "0"},
                                                                     {"hidden_size", R"("768")"},
                                                                     {"pad_token_id", "30522"},
                                                                     {"hidden_dropout_prob", "1"},
                                                                     {"id2label", R"({"1":"yes","2":"no"})"}};
  for (const auto& [key, value] : settings) {
    EXPECT_THAT(refusal([&] { bert_with(std::format(R"("{}": {})", key, value)); }),
                HasSubstr(std::format("config.json: {} is {}, but ", key, value)));
  }
}

TEST(Config, RefusesAFileThatIsNotAConfiguration) {
  EXPECT_THAT(refusal([] { config_of("{}"); }), HasSubstr("model_type is missing"));
  EXPECT_THAT(refusal([] { config_of("[]"); }), HasSubstr("expected a JSON object"));
  EXPECT_THAT(refusal([] { config_of(R"({"model_type": "be)"); }), HasSubstr("config.json: not valid JSON"));
  EXPECT_THAT(refusal([] { config_of(""); }), HasSubstr("config.json: not valid JSON"));
  EXPECT_THAT(refusal([] { read_model_config(Scratch().path()); }), HasSubstr("config.json: cannot be read"));
}

}  // namespace
}  // namespace sweepmap
