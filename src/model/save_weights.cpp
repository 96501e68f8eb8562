#include "model/save_weights.hpp"

#include <format>
#include <stdexcept>

#include "common/files.hpp"
#include "common/json.hpp"

namespace sweepmap {
namespace {

// The engine's name of a parameter, as BertForSequenceClassification or RobertaForSequenceClassification has it.
std::string stored_name(const std::string& name, Family family) {
  const std::string weight_or_bias = name.substr(name.rfind('.'));
  const bool bert = family == Family::bert;
  if (name.starts_with("heads.")) return (bert ? "classifier" : "classifier.out_proj") + weight_or_bias;
  if (name.starts_with("pooler.") && !bert) return "classifier.dense" + weight_or_bias;
  return (bert ? "bert." : "roberta.") + name;
}

std::size_t count_numbers(const ParameterShape& parameter) {
  std::size_t count = 1;
  for (const std::int64_t size : parameter.shape) count *= size;
  return count;
}

std::string header_text(const std::vector<ParameterShape>& parameters, Family family) {
  Json header = {{"__metadata__", {{"format", "pt"}}}};
  std::size_t offset = 0;
  for (const ParameterShape& parameter : parameters) {
    const std::size_t end = offset + count_numbers(parameter) * sizeof(float);
    header[stored_name(parameter.name, family)] = {
        {"dtype", "F32"}, {"shape", parameter.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = json_text(header);
  text.resize((text.size() + 7) / 8 * 8, ' ');  // So that a reader can map the tensors where they lie.
  return text;
}

Json config_json(const ModelConfig& config) {
  const Architecture& a = config.architecture;
  const bool bert = a.family == Family::bert;
  Json json = {{"architectures", {bert ? "BertForSequenceClassification" : "RobertaForSequenceClassification"}},
               {"model_type", bert ? "bert" : "roberta"},
               {"vocab_size", a.vocabulary_size},
               {"hidden_size", a.hidden_size},
               {"num_hidden_layers", a.layers},
               {"num_attention_heads", a.attention_heads},
               {"intermediate_size", a.intermediate_size},
               {"hidden_act", "gelu"},
               {"max_position_embeddings", a.max_positions},
               {"type_vocab_size", a.token_types},
               {"pad_token_id", a.pad_token_id},
               {"layer_norm_eps", a.layer_norm_eps},
               {"initializer_range", a.initializer_range},
               {"hidden_dropout_prob", a.hidden_dropout},
               {"attention_probs_dropout_prob", a.attention_dropout},
               {"classifier_dropout", a.classifier_dropout}};
  for (std::size_t id = 0; id < config.class_names.size(); ++id) {
    json["id2label"][std::to_string(id)] = config.class_names[id];
    json["label2id"][config.class_names[id]] = id;
  }
  return json;
}

}  // namespace

void save_weights(const fs::path& folder, const ModelConfig& config, int head, const ParameterReader& read) {
  if (config.class_names.empty()) throw std::invalid_argument("a classifier cannot be saved without its class names");
  std::vector<ParameterShape> parameters =
      parameter_shapes(config.architecture, {static_cast<int>(config.class_names.size())});
  for (ParameterShape& parameter : parameters) {
    std::string& name = parameter.name;
    if (name.starts_with("heads.")) name = std::format("heads.{}{}", head, name.substr(name.rfind('.')));
  }

  PendingFile file(folder / "model.safetensors");
  const std::string header = header_text(parameters, config.architecture.family);
  const std::uint64_t header_size = header.size();
  file.append({reinterpret_cast<const char*>(&header_size), sizeof header_size});
  file.append(header);
  for (const ParameterShape& parameter : parameters) {
    const std::vector<float> values = read(parameter.name);
    if (values.size() != count_numbers(parameter)) {
      throw std::invalid_argument(std::format("parameter '{}' has {} numbers, but the configuration implies {}",
                                              parameter.name, values.size(), count_numbers(parameter)));
    }
    file.append({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  }
  write_file(folder / "config.json", json_text(config_json(config), 2) + "\n");
  file.commit();
}

}  // namespace sweepmap
