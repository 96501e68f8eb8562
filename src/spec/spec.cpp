#include "spec/spec.hpp"

#include "common/hash.hpp"

namespace sweepmap {

NLOHMANN_JSON_SERIALIZE_ENUM(Family, {{Family::bert, "bert"}, {Family::roberta, "roberta"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Precision, {{Precision::fp32, "fp32"}, {Precision::bf16, "bf16"}})
NLOHMANN_JSON_SERIALIZE_ENUM(RemoveBy, {{RemoveBy::overlap, "overlap"},
                                        {RemoveBy::minority, "minority"},
                                        {RemoveBy::file, "file"},
                                        {RemoveBy::random, "random"}})
NLOHMANN_JSON_SERIALIZE_ENUM(RecordedRows, {{RecordedRows::all, "all"},
                                            {RecordedRows::sampled, "sampled"},
                                            {RecordedRows::held_out, "held_out"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Multitask, {{Multitask::proportional, "proportional"},
                                         {Multitask::in_turn, "in_turn"},
                                         {Multitask::paired, "paired"}})

// Every name and its place is part of a run's id.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Architecture, family, vocabulary_size, hidden_size, layers, attention_heads,
                                   intermediate_size, max_positions, token_types, pad_token_id, layer_norm_eps,
                                   initializer_range, hidden_dropout, attention_dropout, classifier_dropout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelSpec, architecture, tokenizer, weights, classifier)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedSet, data, head, rows, during)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AdamSettings, beta1, beta2, eps, weight_decay, clip, bias_correction, decay_all)

namespace {

Json set_to_json(const TrainingSet& set) {
  Json json{{"data", set.data},
            {"rows", set.rows},
            {"head", set.head},
            {"class_of_label", set.class_of_label},
            {"weight", set.weight}};
  const RowRule& rule = set.rule;
  if (rule.hold_out > 0) json["hold_out"] = {{"count", rule.hold_out}, {"seed", rule.hold_out_seed}};
  if (rule.subsample) json["subsample"] = {{"count", *rule.subsample}};
  if (rule.removal.count > 0) {
    json["remove"] = {{"by", rule.removal.by}, {"count", rule.removal.count}};
    if (!set.ranking.empty()) json["remove"]["ranking"] = set.ranking;
    if (!rule.removal.count_by_label.empty()) json["remove"]["count_by_label"] = rule.removal.count_by_label;
  }
  return json;
}

TrainingSet set_from_json(const Json& json, std::uint64_t seed) {
  TrainingSet set{.data = json.at("data"),
                  .head = json.at("head"),
                  .class_of_label = json.at("class_of_label"),
                  .weight = json.at("weight"),
                  .rule = {.seed = seed},
                  .rows = json.at("rows")};
  if (json.contains("hold_out")) {
    set.rule.hold_out = json["hold_out"].at("count");
    set.rule.hold_out_seed = json["hold_out"].at("seed");
  }
  if (json.contains("subsample")) set.rule.subsample = json["subsample"].at("count").get<std::size_t>();
  if (json.contains("remove")) {
    const Json& remove = json["remove"];
    set.rule.removal = {.by = remove.at("by"),
                        .count = remove.at("count"),
                        .count_by_label = remove.value("count_by_label", std::vector<std::size_t>())};
    set.ranking = remove.value("ranking", "");
  }
  return set;
}

}  // namespace

Json spec_to_json(const RunSpec& spec) {
  Json json{{"model", spec.model}, {"record", spec.record}, {"max_length", spec.max_length}, {"epochs", spec.epochs}};
  json["heads"] = spec.heads;
  if (spec.precision) json["precision"] = *spec.precision;
  if (spec.epochs == 0) return json;
  if (spec.deterministic) json["deterministic"] = true;
  json["seed"] = spec.seed;
  json["batch_size"] = spec.batch_size;
  json["shuffle"] = spec.shuffle;
  json["optimizer"] = spec.adam;
  json["optimizer"]["lr"] = spec.learning_rate;
  json["optimizer"]["warmup_steps"] = spec.warmup_steps;
  json["optimizer"]["schedule"] = spec.linear_decay ? "linear" : "constant";
  for (const TrainingSet& set : spec.train) json["train"].push_back(set_to_json(set));
  if (spec.train.size() > 1) json["multitask"] = spec.multitask;
  return json;
}

RunSpec spec_from_json(const Json& json) {
  RunSpec spec{.model = json.at("model"),
               .heads = json.at("heads"),
               .record = json.at("record"),
               .max_length = json.at("max_length"),
               .epochs = json.at("epochs")};
  if (json.contains("precision")) spec.precision = json["precision"].get<Precision>();
  if (spec.epochs == 0) return spec;
  spec.deterministic = json.value("deterministic", false);
  const Json& optimizer = json.at("optimizer");
  spec.seed = json.at("seed");
  spec.batch_size = json.at("batch_size");
  spec.shuffle = json.at("shuffle");
  spec.adam = optimizer;
  spec.learning_rate = optimizer.at("lr");
  spec.warmup_steps = optimizer.at("warmup_steps");
  spec.linear_decay = optimizer.at("schedule") == "linear";
  for (const Json& set : json.at("train")) spec.train.push_back(set_from_json(set, spec.seed));
  spec.multitask = json.value("multitask", Multitask::proportional);
  return spec;
}

std::string run_id(const RunSpec& spec) { return sha256(spec_to_json(spec).dump()).substr(0, 16); }

}  // namespace sweepmap
