// A setting that the file leaves out has transformers' default.
#include "model/config.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/foreign_json.hpp"
#include "common/strings.hpp"
#include "engine/graph/config_keys.hpp"

namespace sweepmap {
namespace {

class ConfigFile final : public ConfigKeys {
 public:
  explicit ConfigFile(fs::path path) : path_(std::move(path)), json_(parse_json_object(read_file(path_), path_)) {}

  [[nodiscard]] const nlohmann::json* find(const char* key) const {
    const auto found = json_.find(key);
    return found == json_.end() || found->is_null() ? nullptr : &*found;
  }

  [[noreturn]] void refuse(const char* key, std::string_view reason) const {
    throw InputError("{}: {} is {}, but {}", path_.string(), key, find(key) ? find(key)->dump() : "missing", reason);
  }

  void integer(const char* key, int& field, int fallback, int least, int most) override {
    const nlohmann::json* given = find(key);
    const nlohmann::json value = given == nullptr ? nlohmann::json(fallback) : *given;
    if (!value.is_number_integer() || value.get<double>() < least || value.get<double>() > most) {
      refuse(key, std::format("it must be a whole number from {} to {}", least, most));
    }
    field = value.get<int>();
  }

  void fraction(const char* key, double& field, double fallback) override {
    const nlohmann::json* value = find(key);
    if (value != nullptr && (!value->is_number() || value->get<double>() < 0 || value->get<double>() >= 1)) {
      refuse(key, "it must be at least 0 and less than 1");
    }
    field = value == nullptr ? fallback : value->get<double>();
  }

  void only(const char* key, const Constant& value) override {
    const auto expected = std::visit([](const auto& constant) { return nlohmann::json(constant); }, value);
    require_if_present(key, expected, "sweepmap has only " + expected.dump());
  }

  void require(const char* key, bool condition, const std::string& rule) override {
    if (!condition) refuse(key, rule);
  }

  void require_if_present(const char* key, const nlohmann::json& expected, std::string_view reason) const {
    if (find(key) != nullptr && *find(key) != expected) refuse(key, reason);
  }

 private:
  fs::path path_;
  nlohmann::json json_;
};

const Family& read_family(const ConfigFile& file) {
  const nlohmann::json* type = file.find("model_type");
  std::vector<std::string> known;
  for (const Family& family : all_families()) {
    if (type != nullptr && *type == family.model_type) return family;
    known.push_back('"' + family.model_type + '"');
  }
  file.refuse("model_type", "sweepmap runs only " + join(known));
}

// In any family, each of these keeps the tensors' names and computes something else with them.
void refuse_variants(const ConfigFile& file) {
  file.require_if_present("is_decoder", false, "sweepmap runs only encoders");
  file.require_if_present("add_cross_attention", false, "sweepmap runs only encoders");
  file.require_if_present("pruned_heads", nlohmann::json::object(), "sweepmap needs every attention head");
  file.require_if_present("auto_map", nlohmann::json::object(), "sweepmap cannot run a model's own Python code");
}

Architecture read_architecture(ConfigFile& file) {
  Architecture architecture{.family = &read_family(file)};
  refuse_variants(file);
  architecture.family->configure(file, architecture);
  return architecture;
}

std::vector<std::string> read_class_names(const ConfigFile& file) {
  const nlohmann::json* labels = file.find("id2label");
  if (labels == nullptr) return {};
  std::vector<std::string> names;
  // By number, because the keys are text and "10" sorts before "2".
  for (std::size_t id = 0; id < labels->size(); ++id) {
    const auto name = labels->find(std::to_string(id));
    if (name == labels->end() || !(name->is_string() || name->is_number_integer())) {
      file.refuse("id2label", std::format("it must name each class from 0 to {}", labels->size() - 1));
    }
    names.push_back(name->is_string() ? name->get<std::string>() : name->dump());
  }
  return names;
}

}  // namespace

ModelConfig read_model_config(const fs::path& folder) {
  ConfigFile file(folder / "config.json");
  return {read_architecture(file), read_class_names(file)};
}

}  // namespace sweepmap
