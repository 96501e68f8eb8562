#include "model/adapter.hpp"

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/foreign_json.hpp"
#include "engine/graph/network.hpp"
#include "model/safetensors.hpp"

namespace sweepmap {
namespace {

Json read_json(const fs::path& path) { return parse_json(read_file(path), path); }
void write_json(const fs::path& path, const Json& json) { write_file(path, json_text(json, 2) + "\n"); }

// Whole names, as peft would also find a short one in the head and in frozen layers.
std::vector<std::string> target_modules(const std::vector<ParameterSpec>& parameters) {
  const std::string_view suffix = Lora::down_suffix;
  std::vector<std::string> modules;
  for (const ParameterSpec& parameter : parameters) {
    const std::string& name = parameter.stored_name;
    if (parameter.is_adapter && name.ends_with(suffix)) modules.push_back(name.substr(0, name.size() - suffix.size()));
  }
  return modules;
}

std::vector<std::string> head_modules(const std::vector<ParameterSpec>& parameters) {
  std::vector<std::string> modules;
  for (const ParameterSpec& parameter : parameters) {
    if (parameter.part != Part::head) continue;
    const std::string& name = parameter.stored_name;
    // peft always takes "classifier" whole, and cannot take its parts as well.
    const std::string module = name.substr(0, name.starts_with("classifier.") ? name.find('.') : name.rfind('.'));
    if (std::ranges::find(modules, module) == modules.end()) modules.push_back(module);
  }
  return modules;
}

Json peft_config(const Lora& lora, const std::vector<ParameterSpec>& parameters) {
  const bool is_whole = lora.alpha == std::floor(lora.alpha) && lora.alpha < 1e9;
  return {{"peft_type", "LORA"},
          {"task_type", "SEQ_CLS"},
          {"base_model_name_or_path", nullptr},
          {"revision", nullptr},
          {"r", lora.rank},
          {"lora_alpha", is_whole ? Json(static_cast<int>(lora.alpha)) : Json(lora.alpha)},
          {"lora_dropout", lora.dropout},
          {"bias", "none"},
          {"inference_mode", true},
          {"modules_to_save", head_modules(parameters)},
          {"target_modules", target_modules(parameters)}};
}

}  // namespace

void save_adapter(const fs::path& folder, const ModelConfig& config, const Lora& lora, const AdapterBase& base,
                  const std::vector<ParameterSpec>& parameters, const ParameterReader& read) {
  write_json(folder / adapter_name::config, peft_config(lora, parameters));
  write_adapter_base(folder, base);
  std::vector<ParameterSpec> saved;
  for (const ParameterSpec& parameter : parameters) {
    if (!parameter.trains || parameter.group > 1) continue;
    saved.emplace_back(parameter).stored_name.insert(0, adapter_name::tensor_prefix);
  }
  save_parameters(folder / adapter_name::tensors, config, saved, read);
}

bool is_adapter_folder(const fs::path& folder) { return is_taken(folder / adapter_name::config); }

AdapterBase read_adapter_base(const fs::path& folder) {
  const Json json = read_json(folder / adapter_name::base);
  return {json.value("hub_id", ""), json.value("commit", ""), json.value("folder", ""), json.at("weights")};
}

void write_adapter_base(const fs::path& folder, const AdapterBase& base) {
  const bool is_on_hub = !base.hub_id.empty();
  Json ours = is_on_hub ? Json{{"hub_id", base.hub_id}, {"commit", base.commit}}
                        : Json::object({{"folder", base.folder.string()}});
  ours["weights"] = base.weights;
  write_json(folder / adapter_name::base, ours);

  Json config = read_json(folder / adapter_name::config);
  config["base_model_name_or_path"] = is_on_hub ? base.hub_id : base.folder.string();
  config["revision"] = is_on_hub ? Json(base.commit) : Json();
  write_json(folder / adapter_name::config, config);
}

std::vector<int> rows_of_classes(const fs::path& folder, const std::vector<std::string>& classes) {
  const std::vector<std::string> saved = read_model_config(folder).class_names;
  if (!std::ranges::is_permutation(saved, classes))
    throw InputError("{}: id2label is not as the run wrote it. Restore the file.", (folder / "config.json").string());
  std::vector<int> rows;
  rows.reserve(classes.size());
  for (const std::string& name : classes)
    rows.push_back(static_cast<int>(std::ranges::find(saved, name) - saved.begin()));
  return rows;
}

void put_classes_in_order(const fs::path& folder, const std::vector<std::string>& classes) {
  const std::vector<int> rows = rows_of_classes(folder, classes);
  if (std::ranges::is_sorted(rows)) return;
  const fs::path path = folder / adapter_name::tensors;
  const std::string before = read_file(path);
  const StoredTensors tensors = read_safetensors(before, path);
  std::string after = before;
  for (const ParameterSpec& parameter : build_network(read_model_config(folder).architecture, {1}).parameters) {
    if (parameter.group != 1) continue;
    const std::string_view bytes = tensors.at(adapter_name::tensor_prefix + parameter.stored_name).bytes;
    const std::size_t width = bytes.size() / rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i)
      after.replace(bytes.data() - before.data() + i * width, width, bytes.substr(rows[i] * width, width));
  }
  write_file(path, after);
  Json config = read_json(folder / "config.json");
  for (std::size_t id = 0; id < classes.size(); ++id) {
    config["id2label"][std::to_string(id)] = classes[id];
    config["label2id"][classes[id]] = id;
  }
  write_json(folder / "config.json", config);
}

double read_adapter_scale(const fs::path& folder) {
  const Json config = read_json(folder / adapter_name::config);
  return Lora{.rank = config.at("r"), .alpha = config.at("lora_alpha")}.scale();
}

}  // namespace sweepmap
