#include "model/adapter.hpp"

#include <algorithm>
#include <cmath>

#include "common/files.hpp"
#include "common/foreign_json.hpp"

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

double read_adapter_scale(const fs::path& folder) {
  const Json config = read_json(folder / adapter_name::config);
  return Lora{.rank = config.at("r"), .alpha = config.at("lora_alpha")}.scale();
}

}  // namespace sweepmap
