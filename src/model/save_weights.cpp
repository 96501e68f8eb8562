#include "model/save_weights.hpp"

#include <format>
#include <stdexcept>

#include "common/bytes.hpp"
#include "common/files.hpp"
#include "common/json.hpp"
#include "model/family.hpp"

namespace sweepmap {
namespace {

std::string stored_name(const std::string& name, const FamilyNames& family) {
  const std::string weight_or_bias = name.substr(name.rfind('.'));
  if (name.starts_with("heads.")) return family.classifier + weight_or_bias;
  return name.starts_with("pooler.") ? family.dense + weight_or_bias : family.prefix + name;
}

std::string header_text(const std::vector<ParameterShape>& parameters, Family family) {
  Json header = {{"__metadata__", {{"format", "pt"}}}};
  std::size_t offset = 0;
  for (const ParameterShape& parameter : parameters) {
    const std::size_t end = offset + parameter.size() * sizeof(float);
    header[stored_name(parameter.name, names_of(family))] = {
        {"dtype", "F32"}, {"shape", parameter.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = json_text(header);
  text.resize((text.size() + 7) / 8 * 8, ' ');  // So that a reader can map the tensors where they lie.
  return text;
}

Json config_json(const ModelConfig& config) {
  const Architecture& a = config.architecture;
  Json json = {{"architectures", {names_of(a.family).sequence_classifier}},
               {"model_type", names_of(a.family).model_type},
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
  file.append(bytes_of_one(header_size));
  file.append(header);
  for (const ParameterShape& parameter : parameters) {
    const std::vector<float> values = read(parameter.name);
    if (values.size() != parameter.size()) {
      throw std::invalid_argument(std::format("parameter '{}' has {} numbers, but the configuration implies {}",
                                              parameter.name, values.size(), parameter.size()));
    }
    file.append(bytes_of(values));
  }
  write_file(folder / "config.json", json_text(config_json(config), 2) + "\n");
  file.commit();
}

}  // namespace sweepmap
